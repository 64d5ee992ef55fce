"""What `check` makes of an index and a log that a build began."""

import pytest


@pytest.mark.parametrize(("folder", "home"), [("", {"index.md": "Welcome: [[a]].\n"}), ("wiki/", {})])
def test_they_oblige_nobody_to_list_every_page(shore, folder, home):
    pages = {f"{folder}{name}.md": "[[a]] [[b]] [[c]] [[d]] [[e]]" for name in "abcde"}
    shore.write({**pages, **home, "raw/tides.md": "# Tide notes\n\nThey turn.\n"}).run("build")
    assert "[[Tide notes" in (shore / f"{folder}log.md").read_text()
    assert "not listed" not in shore.run("check").stderr
