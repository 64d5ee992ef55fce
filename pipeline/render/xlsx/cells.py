"""Cells as XML. Bare values are written a column at a time, which is what makes a large sheet quick."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from heapq import nlargest
from math import ceil, isfinite
from typing import Any
from unicodedata import east_asian_width

from pipeline.document.tree import Column, Value
from pipeline.document.values import NUMERIC, number_format, show
from pipeline.render.office.columns import letters
from pipeline.render.office.package import escape
from pipeline.render.xlsx.markup import literal
from pipeline.render.xlsx.model import Cell, Field, Role, text_of
from pipeline.render.xlsx.styles import Look, Styles

_EPOCH = datetime(1899, 12, 30)
_DAY = timedelta(days=1)
_FIRST_DATE = "1900-03"  # Excel has no earlier dates, but for two months that it gets wrong
_DATES = ("date", "datetime")
_KEEP_SPACE = ' xml:space="preserve"'
_NARROWEST = 9
_ROOM: dict[Role, float] = {"code": 0.85, "heading": 0.8}  # their letters are wider
_LONGEST_NAME = 24  # characters of a header that widen its column; more wrap
_BUTTON = 4  # characters that a filter's button covers

Linker = Callable[[str, Cell], bool]  # makes the named cell a link, and says whether it could


def text_width(text: str) -> int:
    """Roughly, in digits."""
    if "\n" in text:
        return max(map(text_width, text.split("\n")))
    wide = 0 if text.isascii() else sum(east_asian_width(letter) in "WF" for letter in text[:200])
    return len(text) + wide + sum(map(str.isupper, text[:200])) // 3


class ColumnWriter:
    def __init__(self, field: Field, index: int, foot: Cell | None, styles: Styles, link: Linker) -> None:
        self.field, self.letters, self.styles, self.link = field, letters(index), styles, link
        column = field.column
        self.align = field.align or ("right" if column.kind in NUMERIC else "")
        needed = self._needed()
        self.wrap = needed > field.widest or (
            Cell in field.types and any("\n" in text for text in field.texts)
        )
        name = min(text_width(column.name), _LONGEST_NAME) + _BUTTON
        total = text_width(show(foot.value, foot.column)) + 1 if foot else 0
        self.width = max(min(max(needed, total), field.widest) + 3, name + 2, _NARROWEST)

    def lines(self) -> list[int]:
        """How many lines each cell wraps to, erring on the high side."""
        counts = []
        for cell in self.field.values:
            room = self.width - 3.0
            if isinstance(cell, Cell):
                room = (room - 1.5 * cell.indent) * _ROOM.get(cell.role, 1)
            counts.append(sum(ceil(text_width(line) / room) or 1 for line in text_of(cell).split("\n")))
        return counts

    def header(self, row: int) -> str:
        indent = {"right": 2, "center": 0}.get(self.align, 1)  # clear of the filter's button
        look = Look("head", "General", self.align, True, indent)
        return _tag(f"{self.letters}{row}", self.styles.index(look), self.field.column.name or None)

    def rows(self, start: int, stop: int, numbers: Sequence[str]) -> list[str]:
        """The cells from `start` to `stop`, given their rows' numbers."""
        field, letters = self.field, self.letters
        values: Sequence[Any] = field.values[start:stop]
        if Cell in field.types:
            return [self.cell(cell, number) for cell, number in zip(values, numbers, strict=True)]
        kind, types = field.column.kind, field.types - {type(None)}
        style = self.styles.index(self._look(field.column, "body", types == {int}))
        if kind in _DATES:
            serials = {value: _stored(value, field.column) for value in set(values)}
            values = list(map(serials.__getitem__, values))
            types = set(map(type, serials.values())) - {type(None)}
        if types <= {int, float} and isfinite(sum(filter(None, values))):
            before, after = f'" s="{style}"><v>', "</v></c>"
        elif types == {str}:
            joined = "\0".join(("", *filter(None, values), ""))
            kept = _KEEP_SPACE if " \0" in joined or "\0 " in joined or "\n" in joined else ""
            before, after = f'" s="{style}" t="inlineStr"><is><t{kept}>', "</t></is></c>"
            if joined != literal(joined):
                values = [text and literal(text) for text in values]
        else:
            return [
                _tag(letters + number, style, value) for value, number in zip(values, numbers, strict=True)
            ]
        start_tag, empty = f'<c r="{letters}', f'" s="{style}"/>'
        return [
            f"{start_tag}{number}{empty}" if value is None else f"{start_tag}{number}{before}{value}{after}"
            for value, number in zip(values, numbers, strict=True)
        ]

    def cell(self, cell: Cell, row: str) -> str:
        name, role = self.letters + row, cell.role
        if (cell.url or cell.target) and self.link(name, cell) and role in ("body", "strong"):
            role = "link"
        style = self.styles.index(self._look(cell.column, role, isinstance(cell.value, int), cell.indent))
        if cell.formula:
            return f'<c r="{name}" s="{style}"><f>{escape(cell.formula)}</f><v>{cell.value}</v></c>'
        if not cell.runs:
            return _tag(name, style, _stored(cell.value, cell.column))
        runs = "".join(f"<r>{self.styles.run(role, styles)}{_text(text)}</r>" for text, styles in cell.runs)
        return f'<c r="{name}" s="{style}" t="inlineStr"><is>{runs}</is></c>'

    def _look(self, column: Column, role: Role, is_whole: bool, indent: int = 0) -> Look:
        if role in ("title", "remark"):
            return Look(role, wrap=True)
        code = number_format(column)
        if column.kind == "number" and code == "General" and is_whole:
            code = "0"  # General turns twelve digits into 1.23457E+11
        elif column.kind == "text" and not self.wrap and role == "body":
            code = "@"  # so that 007 is still 007 after someone edits it
        # The indent keeps a number apart from the text in the next column.
        return Look(role, code, self.align or "left", self.wrap, indent + (self.align != "center"))

    def _needed(self) -> int:
        """The width of the widest cell."""
        field = self.field
        if Cell in field.types:
            cells = [cell for cell in field.values if isinstance(cell, Cell)]
            if any(cell.picture for cell in cells):
                return field.widest + 1
            texts = [" " * (2 * cell.indent + 1) + show(cell.value, cell.column) for cell in cells]
        else:
            texts = nlargest(50, field.texts, key=len)
            if field.types & {int, float}:
                numbers: Sequence[Any] = field.values
                if not field.types <= {int, float}:
                    numbers = [value for value in numbers if isinstance(value, (int, float))]
                some = (min(numbers), max(numbers), *numbers[:200])
                texts += [f" {show(number, field.column)}" for number in some]
            if field.column.kind == "datetime":
                texts = [text[:19] for text in texts]
        return max(map(text_width, nlargest(50, texts, key=len)), default=0)


def _stored(value: Value, column: Column) -> Value:
    """Excel holds a date as a count of days."""
    if column.kind not in _DATES or not isinstance(value, str):
        return value
    try:
        days = (datetime.fromisoformat(value) - _EPOCH) / _DAY
    except (ValueError, TypeError):
        return value
    if value < _FIRST_DATE or value[4] != "-":
        return show(value, column)
    return int(days) if days.is_integer() else days


def _text(text: str) -> str:
    kept = _KEEP_SPACE if text[:1].isspace() or text[-1:].isspace() or "\n" in text else ""
    return f"<t{kept}>{literal(text)}</t>"


def _tag(name: str, style: int, value: Value) -> str:
    start = f'<c r="{name}" s="{style}"'
    if isinstance(value, str):
        return f'{start} t="inlineStr"><is>{_text(value)}</is></c>'
    if isinstance(value, bool):
        return f'{start} t="b"><v>{value:d}</v></c>'
    return f"{start}/>" if value is None or not isfinite(value) else f"{start}><v>{value}</v></c>"
