"""A walk through the pages: tables and charts become sheets, and all else rows of one sheet of text."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple, assert_never

from msgspec.structs import replace

from pipeline.diagnostics import Place, Report
from pipeline.document import tree
from pipeline.document.text import plain
from pipeline.render.labels import labels
from pipeline.render.model import Document
from pipeline.render.xlsx import pictures, tables
from pipeline.render.xlsx.model import Cell, Drawn, Role, Sheet, text_of
from pipeline.render.xlsx.words import Words

# A row cannot be taller than 27 lines, and what does not fit would be hidden.
_MOST_LINES = 24
_MOST_CHARACTERS = 1000
_BLANK = Cell()


class Line(NamedTuple):
    page: str
    text: Cell
    source: Cell
    is_prose: bool  # false for a heading, and for a pointer to a sheet


class Reading:
    def __init__(self, report: Report, document: Document) -> None:
        self.report, self.document = report, document
        self.sheets: list[Sheet] = []
        self.lines: list[Line] = []
        self.anchors: dict[str, int] = {}  # each with its index in `lines`
        self._notes: list[tuple[int, tree.Note]] = []
        self._numbers: dict[tree.Note, int] = {}
        self._images: list[tree.Image] = []
        for page in document.pages:
            self._title, self._heading = page.title, ""
            self._at = Place(page.path)
            self.anchors.setdefault(page.path, len(self.lines))
            self._blocks(page.blocks, 0)
            self._footnotes()

    def link_to_sheets(self) -> None:
        """Where there is no sheet of text, an anchor leads to the table that follows it."""
        starts = [index for index, line in enumerate(self.lines) if line.text.target.startswith("/sheet/")]
        for anchor, index in self.anchors.items():
            if (number := bisect_left(starts, index)) < len(starts):
                self.sheets[number].anchors[anchor] = -1

    def _blocks(self, blocks: tree.Blocks, depth: int, marker: str = "") -> None:
        """`marker` is a list item's bullet or number."""
        if marker and not (blocks and isinstance(blocks[0], tree.Paragraph)):
            self._add(Cell(marker.strip()), depth)
            marker = ""
        for block in blocks:
            self._block(block, depth, marker)
            marker = ""
            images, self._images = self._images, []
            for image in images:
                self._picture(pictures.of_image(self.report, self.document, image, self._at), depth)

    def _block(self, block: tree.Block, depth: int, marker: str) -> None:
        match block:
            case tree.Paragraph():
                self._say((marker, *block.children) if marker else block.children, depth)
            case tree.Heading():
                self.anchors.setdefault(block.anchor, len(self.lines))
                self._heading = plain(block.children)
                self._say(block.children, depth, "heading")
            case tree.Target(anchor):
                self.anchors.setdefault(anchor, len(self.lines))
            case tree.CodeBlock():
                self._say((block.title,), depth, "strong")
                self._add(Cell(block.text.strip("\n").expandtabs(4), role="code"), depth)
            case tree.MathBlock(tex):
                self._add(Cell(tex.strip(), role="code"), depth)
            case tree.Diagram():
                drawn = pictures.of_diagram(self.report, self.document, block)
                self._add(Cell(picture=drawn) if drawn else Cell(block.text.strip(), role="code"), depth)
            case tree.Quote():
                self._blocks(block.blocks, depth + 1)
            case tree.Callout():
                self._say(labels(self.document.lang).callout(block), depth, "strong")
                self._blocks(block.blocks, depth + 1)
            case tree.List():
                for number, item in enumerate(block.items, block.start or 0):
                    bullet = "•" if block.start is None else f"{number}."
                    mark = bullet if item.checked is None else "☑" if item.checked else "☐"
                    self._blocks(item.blocks, depth + 1, f"{mark} ")
            case tree.Table():
                if block.aligns:
                    self._sheet(tables.text_sheet(self.document, block, self._set_aside), depth)
            case tree.DataTable() | tree.Chart():
                self._sheet(tables.data_sheet(self.document, block), depth)
            case tree.Figure():
                self._picture(pictures.of_image(self.report, self.document, block.image, block.at), depth)
                self._say(block.caption or (block.image.alt,), depth)
            case tree.Rule():
                pass
            case _:
                assert_never(block)

    def _sheet(self, sheet: Sheet, depth: int) -> None:
        label = labels(self.document.lang)
        kind = label.chart if sheet.chart else label.table
        sheet.title = sheet.title or self._heading or self._title or f"{kind} {len(self.sheets) + 1}"
        sheet.page = self._title
        anchor = f"/sheet/{len(self.sheets)}"
        sheet.anchors[anchor] = -1
        self.sheets.append(sheet)
        pointer = Cell(f"{kind}: {sheet.title}", target=anchor, indent=depth)
        self.lines.append(Line(self._title, pointer, _BLANK, False))

    def _set_aside(self, words: Words) -> Cell:
        """Keep a row's pictures and footnotes for later, and give the footnotes' numbers."""
        self._images += words.images
        for note in words.notes:
            if note not in self._numbers:
                self._numbers[note] = len(self._numbers) + 1
                self._notes.append((self._numbers[note], note))
        numbers = [self._numbers[note] for note in words.notes]
        if not numbers:
            return _BLANK
        return Cell(" ".join(f"({number})" for number in numbers), target=f"/note/{numbers[0]}")

    def _footnotes(self) -> None:
        if self._notes:
            self._say((labels(self.document.lang).notes,), 0, "heading")
        while self._notes:
            notes, self._notes = self._notes, []
            for number, note in notes:
                self.anchors[f"/note/{number}"] = len(self.lines)
                self._blocks(note.blocks, 0, f"({number}) ")

    def _say(self, inlines: tree.Inlines, depth: int, role: Role = "body") -> None:
        words = Words(self.document)
        cell = words.cell(inlines, role, prose=True)
        if numbers := text_of(self._set_aside(words)):
            runs = (*cell.runs, (f" {numbers}", frozenset[str]())) if cell.runs else ()
            cell = replace(cell, value=f"{text_of(cell)} {numbers}", runs=runs)
        source = words.source_cell() if words.sources else _BLANK
        if (
            not cell.value
            and source.value
            and self.lines
            and self.lines[-1].text.target.startswith("/sheet/")
        ):
            self.sheets[-1].source = "; ".join(filter(None, (self.sheets[-1].source, text_of(source))))
        elif cell.value or source.value:
            self._add(cell, depth, source)

    def _picture(self, drawn: Drawn | None, depth: int) -> None:
        if drawn:
            self._add(Cell(picture=drawn), depth)

    def _add(self, cell: Cell, depth: int, source: Cell = _BLANK) -> None:
        pieces = list(_pieces(text_of(cell)))
        cells = [replace(cell, value=piece, runs=()) for piece in pieces] if len(pieces) > 1 else [cell]
        for each in cells:
            self.lines.append(
                Line(self._title, replace(each, indent=min(depth, 8)), source, cell.role != "heading")
            )


def _pieces(text: str) -> Iterator[str]:
    """Long text in pieces that each fit a row, cut at the end of a line, a sentence or a word."""
    start = 0
    while start < len(text):
        piece = text[start : start + _MOST_CHARACTERS]
        if piece.count("\n") >= _MOST_LINES:
            piece = "\n".join(piece.split("\n")[:_MOST_LINES]) + "\n"
        elif start + len(piece) < len(text):
            ends = (piece.rfind(mark) + len(mark) for mark in ("\n", ". ", "。", " "))
            piece = piece[: next((end for end in ends if end > len(piece) // 2), len(piece))]
        start += len(piece)
        yield piece.rstrip()
