"""An Office chart's data, from the copy of the cells that the chart keeps."""

import math
import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal

from msgspec.structs import replace

from pipeline.document.tree import Blocks, Chart, Column, DataTable, Paragraph, Series, Value
from pipeline.ingest.office.graphics import words
from pipeline.ingest.office.package import C, Part, Xml, is_on, number
from pipeline.ingest.tables.formats import column_of

_KINDS: dict[str, Literal["bar", "line", "area", "pie"]] = {
    f"{C}{name}{depth}Chart": kind  # type: ignore[misc]
    for name, kind in (
        ("bar", "bar"),
        ("line", "line"),
        ("area", "area"),
        ("pie", "pie"),
        ("doughnut", "pie"),
    )
    for depth in ("", "3D")
}
_Cells = dict[int, Value]  # by position


def chart_blocks(part: Part) -> Blocks:
    """A Chart where ours would mean the same; else, as for a stacked or a mixed one, its table."""
    root, at = part.root, part.package.at
    title = _text(root.find("{*}chart/{*}title"))
    found = list(root.iter(f"{C}ser"))
    if root.tag != f"{C}chartSpace":
        table = _modern(root)
    elif any(series.find(f"{C}yVal") is not None for series in found):
        table = _points(root, found)
    else:
        table = _categories(root, found)
    if not table.rows:
        part.package.report.warn(at, "a chart that holds no data is left out")
        return (Paragraph((title,), at),) if title else ()
    kinds = {_KINDS.get(series.getparent().tag) for series in found}
    is_stacked = any("tacked" in each.get("val", "") for each in root.iter(f"{C}grouping"))
    is_plain = len(found) == 1 or not (is_stacked or "pie" in kinds or len(root.findall(f".//{C}valAx")) > 1)
    labels, *columns = zip(*table.rows, strict=True)
    has_text = any(isinstance(cell, str) for column in columns for cell in column)
    if len(kinds) == 1 and (kind := kinds.pop()) and is_plain and not has_text:
        drawn = tuple(map(Series, table.columns[1:], columns))
        return (Chart(kind, table.columns[0], labels, drawn, title, at=at),)
    return (replace(table, title=title, at=at),)


def _text(element: Xml) -> str:
    if element is None:
        return ""
    return words(element) or " ".join(" ".join(each.text or "" for each in element.iter("{*}v")).split())


def _categories(root: Xml, found: list[Xml]) -> DataTable:
    columns, cells = [], []
    labels: _Cells = {}
    for count, series in enumerate(found, 1):
        labels = _labels(root, series.find(f"{C}cat")) | labels
        values = series.find(f"{C}val")
        columns.append(_column(_text(series.find(f"{C}tx")) or f"Series {count}", values))
        cells.append(_numbers(values))
    name = _text(root.find(f".//{C}catAx/{C}title")) or _text(root.find(f".//{C}dateAx/{C}title"))
    positions = sorted(set(labels).union(*cells))
    rows = (
        (labels.get(n, "" if labels else str(n + 1)), *(each.get(n) for each in cells)) for n in positions
    )
    return DataTable((Column(name or "Category"), *columns), tuple(rows))


def _points(root: Xml, found: list[Xml]) -> DataTable:
    """A scatter or bubble chart: a row for each point, since each series has positions of its own."""
    tags = ["xVal", "yVal", *["bubbleSize"] * (found[0].find(f"{C}bubbleSize") is not None)]
    axes = [_text(axis.find(f"{C}title")) for axis in root.iter(f"{C}valAx")]
    names = [given or usual for given, usual in zip([*axes, "", ""], "XY", strict=False)] + ["Size"]
    rows: list[tuple[Value, ...]] = []
    for count, series in enumerate(found, 1):
        name = _text(series.find(f"{C}tx")) or f"Series {count}"
        cells = [_numbers(series.find(C + tag)) for tag in tags]
        cells[1] = cells[1] or _numbers(series.find(f"{C}val"))
        rows += ((name, *(each.get(n) for each in cells)) for n in sorted(cells[1]))
    columns = (_column(name, found[0].find(C + tag)) for name, tag in zip(names, tags, strict=False))
    return DataTable((Column("Series"), *columns), tuple(rows))


def _modern(root: Xml) -> DataTable:
    """Waterfalls, funnels, treemaps and the like have a schema of their own."""
    names = {
        each.get("val"): _text(each.getparent().find("{*}tx"))
        for each in root.iterfind(".//{*}series/{*}dataId")
    }
    labels = [
        _numbers(level, as_text=True) for level in root.iterfind("{*}chartData/{*}data[1]/{*}strDim/{*}lvl")
    ]
    columns, cells = [Column("Category")] * len(labels), labels[::-1]
    for data in root.iterfind("{*}chartData/{*}data"):
        for values in data.iterfind("{*}numDim"):
            columns.append(Column(names.get(data.get("id")) or "Value", "number"))
            cells.append(_numbers(values))
    positions = sorted({position for each in cells for position in each})
    return DataTable(tuple(columns), tuple(tuple(each.get(n) for each in cells) for n in positions))


def _code(element: Xml) -> str:
    return "" if element is None else element.findtext(f".//{C}formatCode") or ""


def _column(name: str, values: Xml) -> Column:
    shown = column_of(_code(values))
    return replace(shown, name=name) if shown and shown.kind != "text" else Column(name, "number")


def _numbers(element: Xml, as_text: bool = False) -> _Cells:
    cells: _Cells = {}
    for point in () if element is None else element.iter("{*}pt"):
        text = " ".join("".join(point.itertext()).split())
        cell: Value = None if text in ("", "#N/A") else text
        with suppress(ValueError):
            if not as_text and math.isfinite(figure := float(f"{float(text):.15g}")):
                cell = int(figure) if figure.is_integer() and abs(figure) < 1e15 else figure
        cells[number(point.get("idx"))] = cell
    return cells


def _labels(root: Xml, element: Xml) -> _Cells:
    if element is None:
        return {}
    if re.search("yy|mmm|d[-/.]m|m[-/.]d", _code(element).lower()):
        is_1904 = any(is_on(each.get("val", "1")) for each in root.iterfind(f"{C}date1904"))
        epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
        return {position: _date(epoch, cell) for position, cell in _numbers(element).items()}
    inner, *outer = (_numbers(level, as_text=True) for level in element.findall(f".//{C}lvl") or [element])
    for groups in outer:  # a group is named only at its first member
        group: Value = None
        for position in sorted(inner):
            group = groups.get(position, group)
            inner[position] = f"{group or ''} {inner[position] or ''}".strip()
    return {position: label or "" for position, label in inner.items()}


def _date(epoch: datetime, cell: Value) -> str:
    if isinstance(cell, int | float) and 0 < cell < 2_900_000:
        return (epoch + timedelta(cell)).isoformat(" ", "minutes").removesuffix(" 00:00")
    return str(cell or "")
