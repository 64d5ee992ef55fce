"""A column of text into typed values. What could be read in two ways stays text, and says why."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from pipeline.document.data import numbers
from pipeline.document.data.dates import ORDERS, Order, could_be_date, read_dates
from pipeline.document.data.numbers import Mark, Spelling, spellings
from pipeline.document.text import clean
from pipeline.document.tree import Column, Value

_Choice = TypeVar("_Choice", Mark, Order)

TEXT = Column("")
TOTAL = re.compile(
    r"(?i)((grand|overall|sub)[- ]?)?(total[es]?|sum(me)?|gesamt(summe)?|totaal|итого|[合总總小][计計]):?"
)
_MISSING = {
    "",
    "-",
    "--",
    "–",
    "—",
    "?",
    ".",
    "..",
    "…",
    "na",
    "n/a",
    "n.a.",
    "nan",
    "inf",
    "-inf",
    "nil",
    "none",
    "null",
    "tbd",
}
_BOOLEANS = {"true": True, "false": False}
VERSION_NAME = re.compile(r"(?i)\b(version|ver|release|section|clause)\b|版本")
_ID_NAME = re.compile(r"(?i)(\b|_)(id|no|nr|number|code|phone|tel|mobile|isbn|ean|upc|sku|account|card)\b|号")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－／：", "0123456789.,-/:")
_LEADING_ZERO = re.compile(r"\n0\d")


class Habits(NamedTuple):
    """How a file's author writes what could be read in two ways; None where nothing tells."""

    decimal: Mark | None = None
    dates: Order | None = None


UNKNOWN = Habits()


class Typed(NamedTuple):
    column: Column
    values: Sequence[Value]
    doubt: str = ""  # a cell that could be read in two ways, for which the column was left as text


def is_missing(text: str) -> bool:
    """Whether this is what people, or a spreadsheet's errors, put in place of a value."""
    return text.lower() in _MISSING or (text[0] == "#" and text[-1] in "!?A" and text.isupper())


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


class TextColumn:
    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name = name
        self.cells = list(map(str.strip, cells))
        if not "".join(self.cells).isprintable():
            self.cells = [cell if cell.isprintable() else one_line(cell) for cell in self.cells]
        self._typed, self._lines = self.cells, "\n".join(self.cells)
        if not self._lines.isascii() and re.search("[０-９]", self._lines):
            self._lines = self._lines.translate(_FULL_WIDTH)
            self.cells = self._lines.split("\n")
        self.shapes = numbers.shapes_of(self._lines) if cells else []
        self._counts = Counter(self.shapes)
        self._numeric = [shape for shape in self._counts if spellings(shape)]

    @cached_property
    def marks(self) -> set[Mark]:
        """The decimal marks that this column proves."""
        return numbers.proven_marks(self._numeric, self._lines) if self._is_most(self._numeric) else set()

    @cached_property
    def orders(self) -> set[Order]:
        """The orders of day and month that this column proves."""
        day, month = (self._dates[order].keys() for order in ORDERS)
        return {order for order, more in zip(ORDERS, (day - month, month - day), strict=True) if more}

    @cached_property
    def is_label(self) -> bool:
        """Whether its digits name things, as `007` and `3.10` do, and so must be kept as typed."""
        if _LEADING_ZERO.search(f"\n{self._lines}") and any(
            cell[0] == "0" and cell[1:2].isdigit() for cell in self._having(self._numeric)
        ):
            return True
        longest = max((way.digits for shape in self._numeric for way in spellings(shape).values()), default=0)
        bare = all(shape.lstrip("+").isdigit() for shape in self._numeric)
        dialled = any(shape[0] == "+" for shape in self._numeric)
        if longest > numbers.MOST_DIGITS or (
            bare and longest >= 10 and (dialled or _ID_NAME.search(self.name))
        ):
            return True
        return self._is_versions()

    def read(self, habits: Habits) -> Typed:
        typed = None
        if self._is_most(self._numeric):
            typed = None if self.is_label else self._as_numbers(_only(self.marks) or habits.decimal)
        elif any(self._dates.values()):
            typed = self._as_dates(_only(self.orders) if self.orders else habits.dates)
        elif len(self._counts) < 8 and {shape.lower() for shape in self._counts} - {""} <= _BOOLEANS.keys():
            flags = [_BOOLEANS.get(cell.lower()) for cell in self.cells]
            typed = Typed(Column(self.name, "boolean"), flags) if any(self.cells) else None
        return typed or self._as_text()

    def _as_text(self, doubt: str = "") -> Typed:
        values = [cell or None for cell in self._typed] if "" in self._counts else self._typed
        return Typed(Column(self.name), values, doubt and self._typed[self.cells.index(doubt)])

    def _having(self, shapes: Iterable[str]) -> list[str]:
        if len(wanted := set(shapes)) == len(self._counts):
            return self.cells
        return [cell for cell, shape in zip(self.cells, self.shapes, strict=True) if shape in wanted]

    def _is_most(self, shapes: list[str]) -> bool:
        """Whether these shapes outnumber the rest, gaps aside."""
        if not (some := sum(self._counts[shape] for shape in shapes)):
            return False
        gaps = sum(count for shape, count in self._counts.items() if is_missing(shape.replace("9", "0")))
        return some * 2 > len(self.cells) - gaps

    def _is_versions(self) -> bool:
        dotted = [shape for shape in self._counts if re.fullmatch(r"9+(\.9+)+", shape)]
        if not dotted:
            return False
        if VERSION_NAME.search(self.name) or any(
            not spellings(shape) and not could_be_date(shape) for shape in dotted
        ):
            return True
        if {len(shape.partition(".")[2]) for shape in dotted} != {1, 2}:
            return False
        # `3.9, 3.10, 3.11` is in order as versions, and out of order as numbers.
        cells = self._having(dotted)
        return (
            any(re.search(r"\.[1-9]0$", cell) for cell in cells[:200])
            and _is_ordered([tuple(map(int, cell.split("."))) for cell in cells[:200]])
            and not _is_ordered([float(cell) for cell in cells[:200]])
        )

    def _as_numbers(self, mark: Mark | None) -> Typed | None:
        doubtful = [shape for shape in self._numeric if numbers.is_ambiguous(shape)]
        if len(self.marks) > 1:
            return self._as_text(self._having(s for s in self._numeric if "point" not in spellings(s))[0])
        if doubtful and mark is None:
            return self._as_text(self._having(doubtful)[0])
        mark = mark or "point"
        found: dict[str, Spelling] = {shape: spellings(shape)[mark] for shape in self._numeric}
        if (column := numbers.column_for(self.name, list(found.values()))) is None:
            return None
        values = numbers.convert(self._having(found), found, mark)
        if len(values) == len(self.cells):
            return Typed(column, values)
        each = iter(values)
        pairs = zip(self.cells, self.shapes, strict=True)
        return Typed(column, [next(each) if shape in found else cell or None for cell, shape in pairs])

    @cached_property
    def _dates(self) -> dict[Order, dict[str, str]]:
        # Dates come in few shapes, and prose in as many as it has cells.
        common = self._counts.most_common(1000)
        shapes = [shape for shape, _ in common if could_be_date(shape)]
        cells = dict.fromkeys(self._having(shapes)) if self._is_most(shapes) else {}
        day_first = read_dates(cells, "day-first")
        either = any(re.match(r"99?[-/]9", shape) for shape in shapes)
        return {
            "day-first": day_first,
            "month-first": read_dates(cells, "month-first") if either else day_first,
        }

    def _as_dates(self, order: Order | None) -> Typed:
        day, month = self._dates.values()
        if order is None and day != month:
            return self._as_text(next(cell for cell in self.cells if day.get(cell) != month.get(cell)))
        dates = self._dates[order or "day-first"]
        timed = any(len(iso) > 10 for iso in dates.values())
        if timed:
            dates = {cell: iso if len(iso) > 10 else f"{iso}T00:00:00" for cell, iso in dates.items()}
        values = [dates.get(cell, cell) or None for cell in self.cells]
        return Typed(Column(self.name, "datetime" if timed else "date"), values)


def habits_of(columns: Sequence[TextColumn], usual: Habits) -> Habits:
    """What the columns prove between them; `usual` stands where they prove nothing."""
    marks = {mark for column in columns for mark in column.marks}
    orders = {order for column in columns for order in column.orders}
    return Habits(_only(marks) or usual.decimal, _only(orders) or usual.dates)


def read_cells(column: TextColumn, habits: Habits) -> list[tuple[Value, Column]]:
    """Each cell with a kind of its own, for a table that has `$5` above `12%`."""
    cells: list[tuple[Value, Column]] = [(cell or None, TEXT) for cell in column.cells]
    own = habits_of([column], habits)
    alike = defaultdict(list)
    for index, shape in enumerate(column.shapes):
        if ways := spellings(shape):
            is_value = not column.is_label or any(way.unit for way in ways.values())
        else:
            is_value = could_be_date(shape) and len(column.orders) < 2
        if is_value:
            alike[shape].append(index)
    for indexes in alike.values():
        typed = TextColumn("", [column.cells[index] for index in indexes]).read(own)
        for index, value in zip(indexes, typed.values, strict=True):
            cells[index] = (value, typed.column)
    return cells


def _only(found: set[_Choice]) -> _Choice | None:
    return next(iter(found)) if len(found) == 1 else None


def _is_ordered(values: list[float] | list[tuple[int, ...]]) -> bool:
    return values in (sorted(values), sorted(values, reverse=True))
