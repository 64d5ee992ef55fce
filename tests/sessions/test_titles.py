"""A recipe's title, and the title of what a model wrote."""

import pytest

from tests.sessions.studio import SUMMARY, published, recipe


@pytest.mark.parametrize("opening", ["", "# Repairs\n\n"])
def test_a_lone_session_is_the_document_and_not_its_chapter(studio, server, opening):
    server.script = [f"{opening}## Kiln\n\nIt was relined."]
    studio.write(recipe(SUMMARY, more="title: Review")).run("build")
    text = published(studio)
    assert [line for line in text.splitlines() if line.startswith("#")] == ["# Review", "## Kiln"]
    assert ("Repairs" in text) == bool(opening)
