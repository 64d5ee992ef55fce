"""What selectors must know of the pages that recipes write back. The build supplies it."""

from pipeline.engine import Reads, given

EVERY_RECIPE = "/written"  # can name no recipe; it also names a Scope that hides these files
LISTS = ("index.md", "log.md")


def is_list(path: str) -> bool:
    return path.lower().removeprefix("wiki/") in LISTS


@given
def unread(reads: Reads, recipe: str) -> tuple[str, ...]:
    """The files that this recipe may not read, because what it writes could change them."""
    return ()


@unread.explainer
def _unread_changed(*_: object) -> str:
    return "the pages that were written back changed"
