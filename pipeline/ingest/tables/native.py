"""A column of cells that already have types, from a workbook, JSON, Parquet or a query."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from math import isfinite

from msgspec.structs import replace

from pipeline.document.data.columns import Habits, TextColumn, Typed, is_missing, one_line
from pipeline.document.data.dates import as_iso
from pipeline.document.data.numbers import MOST_DIGITS
from pipeline.document.tree import Column, Value
from pipeline.document.values import show
from pipeline.ingest.tables.grid import Cell

_GENERAL = Column("", "number")
_TOO_LONG = 10**MOST_DIGITS


def as_text(cell: Cell) -> str:
    return "" if (value := _value(cell)) is None else show(value, _GENERAL)


def read_native(name: str, cells: Sequence[Cell], shown: Sequence[Column | None] = ()) -> Typed:
    """`shown` is each cell's number format, where any has one."""
    values = _values(cells)
    numbers = [type(value) in (int, float) for value in values] if shown else []
    used = Counter(column or _GENERAL for column, is_number in zip(shown, numbers, strict=True) if is_number)
    units = {(column.kind, column.currency) for column in used if column != _GENERAL}
    if len(units) > 1 or any(kind == "text" for kind, _ in units) or _is_partly_percent(used):
        # No one format fits, so each cell becomes the text that the spreadsheet shows.
        return Typed(
            Column(name), [_worded(value, column) for value, column in zip(values, shown, strict=True)]
        )
    kinds = set(map(type, cells))
    if kinds & {date, datetime}:
        return _with_dates(name, cells, values)
    if kinds & {str} and (texts := [v for v in values if isinstance(v, str) and not is_missing(v)]):
        _read_numbers_kept_as_text(name, values, texts)
    counts = Counter(map(type, values))
    words = sum(isinstance(value, str) and not is_missing(value) for value in values) if counts[str] else 0
    if counts[int] + counts[float] > words + counts[bool]:
        formatted = [column for column, _ in used.most_common() if column != _GENERAL]
        return Typed(replace(formatted[0] if formatted else _GENERAL, name=name), values)
    if counts[bool] and not words + counts[int] + counts[float]:
        return Typed(Column(name, "boolean"), values)
    return Typed(Column(name), [_worded(value, None) for value in values])


def _is_partly_percent(used: Counter[Column]) -> bool:
    """In a list of figures such as `Staff 40`, `Margin 12%`, the one must not become 4000%."""
    return _GENERAL in used and any(
        column.kind != "number" and (column.kind == "percent" or count <= used[_GENERAL])
        for column, count in used.items()
    )


def _values(cells: Sequence[Cell]) -> list[Value]:
    kinds = set(map(type, cells))
    if kinds == {float} and isfinite(sum(cells)) and max(map(abs, cells)) < _TOO_LONG:
        return list(map(int if all(map(float.is_integer, cells)) else float, cells))
    if kinds == {date}:
        return list(map(date.isoformat, cells))
    return list(map(_value, cells))


def _value(cell: Cell) -> Value:
    match cell:
        case float() if not isfinite(cell):
            return None  # a division by zero, or how a dataframe marks a gap
        case float():
            return int(cell) if cell.is_integer() and abs(cell) < _TOO_LONG else cell
        case str():
            return (cell.strip() if cell.isprintable() else one_line(cell)) or None
        case None | bool():
            return cell
        case int():
            return cell if abs(cell) < _TOO_LONG else str(cell)
        case Decimal():
            return _value(int(cell) if cell == int(cell) else float(cell))
        case date():
            return as_iso(cell)
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    # calamine's errors, such as #DIV/0!, keep their text in `value`.
    return one_line(str(getattr(cell, "value", cell)))


def _worded(value: Value, column: Column | None) -> str | None:
    if column and column.kind == "text" and isinstance(value, int):
        return str(value).zfill(column.decimals)
    return show(value, column or _GENERAL) or None


def _read_numbers_kept_as_text(name: str, values: list[Value], texts: list[str]) -> None:
    """A few numbers that were pasted in as text must not drop out of the sums."""
    typed = TextColumn(name, texts).read(Habits())
    if typed.column.kind in ("number", "money"):
        read: dict[Value, Value] = dict(zip(texts, typed.values, strict=True))
        values[:] = [read.get(value, value) if isinstance(value, str) else value for value in values]


def _with_dates(name: str, cells: Sequence[Cell], values: list[Value]) -> Typed:
    if set(map(type, cells)) == {date}:
        return Typed(Column(name, "date"), values)
    return TextColumn(name, [show(value, _GENERAL) for value in values]).read(Habits())
