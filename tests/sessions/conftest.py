"""A scripted server, and a small project that uses it."""

from contextlib import closing

import pytest

from tests.sessions.scripted import Scripted
from tests.sessions.studio import FILES


@pytest.fixture
def server():
    with closing(Scripted()) as scripted:
        yield scripted


@pytest.fixture
def studio(project, server):
    return project.write({**FILES, "wikibake.yaml": server.settings()})
