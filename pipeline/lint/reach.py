"""Pages that a reader would not come upon: orphans, and those that the index leaves out."""

import posixpath
import re
from collections.abc import Iterator

from pipeline.diagnostics import Diagnostic, Place
from pipeline.engine import Reads
from pipeline.lint.findings import Finding
from pipeline.lint.pages import Wiki
from pipeline.publish.wiki.lists import is_kept_by_hand
from pipeline.stages.written import pages_of, writers
from pipeline.starter.conventions import is_paperwork

_INDEX = re.compile(r"(?i)(?:.*/)?(?:_?index|readme)\.\w+")
# A wiki's own furniture; and daily notes and tag pages, which are reached by their date or their tag.
_STANDS_ALONE = re.compile(
    r"(?i)(?:wiki/)?(?:log|hot|home|overview|purpose|schema|tags/.*)\.\w+|(?:.*/)?\d{4}-(?:\d\d-\d\d|W\d\d)\.\w+"
)


def unreached(reads: Reads, wiki: Wiki) -> Iterator[Finding]:
    pages = [
        path
        for path in wiki.pages
        if path in wiki.notes
        and not (_INDEX.fullmatch(path) or _STANDS_ALONE.fullmatch(path) or is_paperwork(path))
    ]
    linked_to = {target for found in wiki.pages.values() for target in found.targets}
    index, listed = _catalogue(reads, wiki, pages)
    for path in pages if len(wiki.pages) > 1 else ():
        at, unlisted = (
            Place(path, 1),
            index and path.startswith(posixpath.dirname(index)) and path not in listed,
        )
        # A page that a recipe asks for by its path has a use of its own.
        if path not in linked_to and path not in wiki.named:
            message = "is an orphan: no page links to it" + (
                f", and {index} does not list it" * bool(unlisted)
            )
            hint = f"link to it from {index if unlisted else 'another page'}, or mark it `draft: true`"
            yield Finding("orphan", Diagnostic(at, message, hint, "warning"))
        elif unlisted:
            hint = f"add [[{posixpath.splitext(posixpath.basename(path))[0]}]] there"
            yield Finding("unindexed", Diagnostic(at, f"is not listed in {index}", hint, "warning"))


def _catalogue(reads: Reads, wiki: Wiki, pages: list[str]) -> tuple[str, set[str]]:
    """The index that is meant to list every page, and those that it lists, through other indexes too."""
    paths = {path.casefold(): path for path in wiki.pages}
    if not (index := paths.get("wiki/index.md") or paths.get("index.md")):
        return "", set()
    written = {path for name in reads.ask(writers, None).folders for path in pages_of(reads, name)}
    if written and written.issuperset(wiki.pages[index].targets):
        return "", set()  # a build made it, for the pages that it wrote
    listed, waiting = {index}, [index]
    while waiting:
        found = set(wiki.pages[waiting.pop()].targets) - listed
        listed |= found
        waiting += (path for path in found if path in wiki.pages and _INDEX.fullmatch(path))
    # Outside an llm-wiki, an index.md that links to few of the pages is only a home page.
    has_log = "log.md" in paths and is_kept_by_hand(reads.text(paths["log.md"]) or "")
    is_catalogue = "/" in index or has_log or 2 * len(listed.intersection(pages)) >= len(pages)
    return (index, listed) if is_catalogue else ("", set())
