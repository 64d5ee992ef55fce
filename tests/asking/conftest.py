"""The ferry company, with a scripted server as its model."""

from contextlib import closing

import pytest

from tests.asking.harbour import FILES
from tests.sessions.scripted import Scripted


@pytest.fixture
def server():
    with closing(Scripted()) as scripted:
        scripted.script = ["# Findings\n\nAll is well."]
        yield scripted


@pytest.fixture
def harbour(project, server):
    return project.write({**FILES, "wikibake.yaml": server.settings()})
