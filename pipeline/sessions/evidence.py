"""What a session is shown: pages and other sessions' text, as passages of Markdown."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pipeline.document.anchors import split
from pipeline.document.text import plain
from pipeline.document.tree import Block, DataTable, Figure, Heading, Image, Page, Paragraph, Target
from pipeline.document.write import Writer

Kind = Literal["purpose", "source", "draft"]

_PASSAGE = 1200  # characters
_WHOLE_TABLE, _FIRST_ROWS = 100, 20
# The longest slice that ends at the best kind of break there is.
_BREAKS = ((1, r"\Z"), (200, "\n\n"), (1, "\n"), (1, "[ 。]"), (1, ""))
_SLICE = re.compile("|".join(f".{{{least},{_PASSAGE}}}{end}" for least, end in _BREAKS), re.DOTALL)
_TABLE_HEAD = re.compile(r"(?m)^\|.*\n\|[-:| ]+\n")
_OUR_TAGS = re.compile(r"(?i)<(?=\s*/?\s*(?:purpose|source|draft|picture|task)\b)")


class Passage(Struct, frozen=True):
    text: str
    place: str = ""  # the heading, page or sheet that it is under
    lead_in: str = ""  # its heading and its table's header, for when the passage before it is left out
    pictures: tuple[str, ...] = ()  # those of its place, if it is the first passage there
    wordless: bool = False  # its place holds nothing but pictures, as a scanned page does


class Document(Struct, frozen=True):
    kind: Kind
    name: str  # a path; for a draft, its session
    title: str
    passages: tuple[Passage, ...]
    files: tuple[str, ...] = ()  # for a draft, what it was written from

    @property
    def text(self) -> str:
        """With nothing in it that could pass for the end of the data."""
        return _OUR_TAGS.sub("&lt;", "".join(passage.text for passage in self.passages).strip())


class _NotingPictures(Writer):
    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[str] = []

    def image(self, image: Image) -> str:
        self.pictures.append(image.source)
        return super().image(image)


def from_page(kind: Kind, page: Page) -> Document:
    passages: list[Passage] = []
    if properties := "".join(f"{key}: {value}\n" for key, value in page.properties):
        passages += _passages(f"{properties}\n", "")
    for place, blocks in _sections(page):
        writer = _NotingPictures()
        first, *rest = _passages(f"{writer.document(tuple(blocks)).strip()}\n\n", place)
        wordless = all(isinstance(block, Figure) or block == _marker(place) for block in blocks)
        passages += [replace(first, pictures=tuple(writer.pictures), wordless=wordless), *rest]
    return Document(kind, page.path, page.title, tuple(passages))


def from_draft(session: str, title: str, text: str, files: list[str]) -> Document:
    return Document("draft", session, title, tuple(_passages(text, "")), tuple(files))


def from_root(name: str, description: str) -> Document:
    return Document("purpose", f"{name}/", f"The folder {name}", tuple(_passages(description, "")))


def _marker(place: str) -> Paragraph:
    return Paragraph((f"({place})",))


def _sections(page: Page) -> Iterator[tuple[str, list[Block]]]:
    place = ""
    blocks: list[Block] = []
    for block in page.blocks:
        if starts := _place_of(block, page.path, place):
            if blocks:
                yield place, blocks
            place, blocks = starts, []
        match block:
            case Target():
                blocks += [_marker(place)] if starts else []
            case DataTable(rows=rows) if len(rows) > _WHOLE_TABLE:
                size = f"This table has {len(rows):,} rows. Only the first {_FIRST_ROWS} are shown."
                # Totals of the first rows alone would be taken for the whole table's.
                columns = tuple(replace(column, total="") for column in block.columns)
                blocks += [Paragraph((size,)), replace(block, rows=rows[:_FIRST_ROWS], columns=columns)]
            case _:
                blocks.append(block)
    if blocks:
        yield place, blocks


def _place_of(block: Block, path: str, current: str) -> str:
    """An embedded heading or sheet is no place in this file, so it cannot be cited as one."""
    match block:
        # What has pages is cited by its pages, whatever headings are on them.
        case Heading(at=at) if at.path in ("", path) and not current.startswith(("page=", "slide=")):
            return plain(block.children)
        case Target(anchor) if split(anchor)[0] == path and "=" in split(anchor)[1]:
            return split(anchor)[1]
        case DataTable(source=source) if source and source.source == path:
            return source.place
    return ""


def _passages(text: str, place: str) -> Iterator[Passage]:
    header = ""
    for number, piece in enumerate(_SLICE.findall(text)):
        heading = f"({place}, continued)\n\n" if number and place else ""
        yield Passage(piece, place, heading + (header if piece.startswith("|") else ""))
        header = ([header, *_TABLE_HEAD.findall(piece)])[-1]
