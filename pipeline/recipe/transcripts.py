"""Telling a conversation that was saved as Markdown or text from any other page."""

from msgspec import Struct

from pipeline.document.tree import Target
from pipeline.engine import Reads, rule
from pipeline.ingest.pages import MARKDOWN, listed, page, suffix


class Transcript(Struct, frozen=True):
    id: str  # its front matter's, or else its path
    days: tuple[str, ...]


@rule(quiet=True)
def transcript(reads: Reads, path: str) -> Transcript | None:
    if suffix(path) not in (*MARKDOWN, ".txt") or not reads.ask(listed, path):
        return None
    if Target(f"{path}#message=1") not in (parsed := reads.ask(page, path)).blocks:
        return None
    from pipeline.recipe.days import day_in

    known = dict(parsed.properties)
    return Transcript(known.get("id", path), day_in(known.get("date", ""), known.get("created", ""), path))
