"""The `search` selector."""

from collections.abc import Collection

from pipeline.diagnostics import problem
from pipeline.engine import Reads
from pipeline.ingest.search.finding import Search, every_source
from pipeline.recipe.selector_schema import Selector

_LIMIT = 20


def matches(reads: Reads, selector: Selector, excluded: Collection[str]) -> list[str]:
    """The best sources first. What is excluded takes no place among them, and sways no ranking."""
    search = Search(reads, every_source(reads, excluded))
    reads.diagnostics += search.warnings
    if found := search.sources(selector.search, selector.limit or _LIMIT):
        return found
    hint = "try other words with `wikibake search`; what is private, ignored or excluded is never found"
    raise problem(selector.at, f'no source matches "{selector.search}"', hint, "usage")
