"""Any set of paths gets files that every file system keeps apart."""

import re
from unicodedata import normalize

from hypothesis import given
from hypothesis import strategies as st

from pipeline.render.site.names import file_names, page_stem

_NAMES = st.text("aA -_.ß#/é山İ\u0301ᾳ", min_size=1, max_size=4) | st.text(min_size=1, max_size=100)


@given(st.sets(_NAMES, max_size=20))
def test_files_are_distinct_safe_and_independent_of_order(names):
    stems = {f"wiki/{name}.md": page_stem(f"wiki/{name}.md") for name in sorted(names)}
    files = file_names(stems, {"index.html"})
    assert files == file_names(dict(reversed(stems.items())), {"index.html"})
    on_a_mac = {normalize("NFD", file).casefold() for file in (*files.values(), "index.html")}
    assert len(on_a_mac) == len(names) + 1
    for part in (part for file in files.values() for part in file.removesuffix(".html").split("/")):
        assert 0 < len(part.encode()) < 120
        assert not re.search(r"[\x00-\x2c./:-@\[-^`{-\x7f]|\s", part)
