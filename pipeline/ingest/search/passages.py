"""A page cut into passages of Markdown, each with the place that a citation of it names."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from pipeline.document.anchors import fold
from pipeline.document.text import plain
from pipeline.document.tree import Block, Blocks, DataTable, Heading, Page, Target, Value
from pipeline.document.write import to_markdown

_LENGTH = 1200  # characters
# The longest slice that ends at the best kind of break there is.
_BREAKS = ((1, r"\Z"), (200, "\n\n"), (200, "\n"), (200, "(?:[.!?] |[。！？])"), (200, " "), (1, ""))
_SLICE = re.compile("|".join(f".{{{least},{_LENGTH}}}{end}" for least, end in _BREAKS), re.DOTALL)
_TABLE_HEAD = re.compile(r"(?m)^\|.*\n\|[-:| ]+\n")
_NUMBERED = re.compile(r"[a-z]+=\d+")
_UNCITABLE = re.compile(r"[][#^|\\`*<>]")


class Passage(Struct, frozen=True, array_like=True):
    """A page's passages, joined, are its whole text."""

    text: str
    place: str = ""  # the page, slide or message that it is on; or else its heading or sheet
    headings: str = ""  # all that it is under
    header: str = ""  # of the table that it starts within
    continues: bool = False  # the passage before it has the same place


def passages(page: Page, shorten: Callable[[DataTable], Blocks]) -> Iterator[Passage]:
    """`shorten` gives what stands for a table, which may have a million rows."""
    opening = "".join(f"{key}: {value}\n" for key, value in page.properties)
    opening += "\n" if opening else ""
    for place, headings, blocks in sections(page, shorten):
        if opening and place:
            yield from cut(opening)
            opening = ""
        if text := opening + to_markdown(tuple(blocks)).strip():
            yield from cut(f"{text}\n\n", place, headings)
        opening = ""
    yield from cut(opening)


def some_rows(table: DataTable, rows: Iterable[tuple[Value, ...]]) -> DataTable:
    """Without its totals, which would be those of these rows, and be taken for the whole table's."""
    return replace(table, columns=tuple(replace(each, total="") for each in table.columns), rows=tuple(rows))


def cut(text: str, place: str = "", headings: str = "") -> Iterator[Passage]:
    header = ""
    for number, piece in enumerate(_SLICE.findall(text)):
        yield Passage(piece, place, headings, header if piece.startswith("|") else "", number > 0)
        header = [header, *_TABLE_HEAD.findall(piece)][-1]


def sections(page: Page, shorten: Callable[[DataTable], Blocks]) -> Iterator[tuple[str, str, list[Block]]]:
    """The blocks of each place: its name, the headings above them, and the blocks."""
    place = ""
    trail: dict[int, str] = {}
    used = {fold(page.title)}
    blocks: list[Block] = []
    for block in page.blocks:
        if starts := _place_of(block, page.path, used):
            numbered = bool(_NUMBERED.fullmatch(place))
            # A heading at the top of a PDF's page, or right under another, starts no passage of its own.
            if not (isinstance(block, Heading) and all(isinstance(it, Heading | Target) for it in blocks)):
                if blocks:
                    yield place, " > ".join(trail.values()), blocks
                blocks = []
            if isinstance(block, Heading):
                trail = {level: text for level, text in trail.items() if level < block.level}
                trail[block.level] = plain(block.children)
            elif starts.startswith("slide="):
                trail = {}
            elif not _NUMBERED.fullmatch(starts):
                trail = {0: starts}
            place = place if numbered and isinstance(block, Heading) else starts
        blocks += shorten(block) if isinstance(block, DataTable) else (block,)
    if blocks:
        yield place, " > ".join(trail.values()), blocks


def _place_of(block: Block, path: str, used: set[str]) -> str:
    """An embedded heading or sheet is no place in this file, so it cannot be cited as one."""
    match block:
        case Heading(at=at) if at.path in ("", path):
            text = plain(block.children).strip()
            clear = text and fold(text) not in used and not _UNCITABLE.search(text)
            used.add(fold(text))
            return text if clear else block.anchor.removeprefix(f"{path}#")
        case Target(anchor) if anchor.startswith(f"{path}#") and not anchor.startswith(f"{path}#^"):
            return anchor.removeprefix(f"{path}#")
    return ""
