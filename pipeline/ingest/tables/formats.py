"""How a workbook shows its numbers: calamine gives 0.125, and only the cell's format says 12.5%."""

import posixpath
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from io import StringIO
from xml.etree import ElementTree
from zipfile import ZipFile

from msgspec.structs import replace

from pipeline.diagnostics import Place, Report
from pipeline.document.data.columns import Habits, TextColumn
from pipeline.document.data.numbers import SIGNS, shapes_of
from pipeline.document.tree import Column
from pipeline.ingest.tables.grid import MOST_CELLS, Formats, check_cells

_BUILT_IN = {
    1: "0",
    2: "0.00",
    9: "0%",
    10: "0.00%",
    **dict.fromkeys((3, 37, 38, 41), "#,##0"),
    **dict.fromkeys((4, 39, 40, 43), "#,##0.00"),
    **dict.fromkeys((5, 6, 42), "$#,##0"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00"),
}
_CURRENCY = re.compile(
    rf'\[\$([^\]-]+)|"\s?([A-Z]{{3}}|kr|zł|Kč|元|円)\.?\s?"|([A-Z]{{0,2}}[{SIGNS}])(?!-[0-9A-Fx])'
)
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@cache
def column_of(code: str) -> Column | None:
    """What a format code says; None for General, text and dates.

    Digits padded with zeros, as a postcode's are, give a text column whose `decimals` is their width.
    """
    first = code.partition(";")[0]
    bare = _LITERAL.sub("", first)
    if not re.search("[0#]", bare) or re.search(r"(?i)[dmyhs/]|e[-+]", bare):
        return None
    if re.fullmatch("00+", first):
        return Column("", "text", len(first))
    decimals = len(found[1]) if (found := re.search(r"\.([0#?]+)", bare)) else 0
    grouped = bool(re.search("[#0],[#0]", bare))
    if "%" in bare:
        return Column("", "percent", decimals, grouped=grouped)
    if currency := _CURRENCY.search(re.sub(r"[_*].", "", first)):
        return Column("", "money", decimals, "".join(currency.groups("")).replace('"', ""), grouped)
    return Column("", "number", decimals, grouped=grouped) if decimals or grouped else None


def of_xlsx(report: Report, path: str, archive: ZipFile, names: list[str]) -> dict[str, Formats]:
    """Also refuses a sheet too vast for calamine, which would try to hold every cell of its extent."""
    styles = _xlsx_styles(archive)
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    wanted = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*? s="(%b)"' % b"|".join(styles))
    shown = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if (name := sheet.get("name", "")) not in names:
            continue
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        xml = archive.read(posixpath.normpath(posixpath.join("/xl", targets[link]))[1:])
        _check_extent(path, xml)
        if b"</f>" in xml and (cell := _uncalculated(xml)):
            message = f'the formula in {cell} of sheet "{name}" was saved with no result, and reads as empty'
            report.warn(Place(path), message, "open the workbook in a spreadsheet, and save it again")
        by_letters: dict[bytes, dict[int, Column]] = defaultdict(dict)
        for letters, row, style in wanted.findall(xml) if styles else ():
            by_letters[letters][int(row) - 1] = styles[style]
        shown[name] = {_index(letters): rows for letters, rows in by_letters.items()}
    return shown


def of_xls(data: bytes) -> dict[str, Formats]:
    import xlrd  # type: ignore[import-untyped]

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, logfile=StringIO(), ragged_rows=True
        )
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error) as error:
        raise ValueError(error) from None
    styles = [column_of(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
    shown: dict[str, Formats] = {}
    for sheet in book.sheets() if any(styles) else ():
        found: Formats = defaultdict(dict)
        shown[sheet.name] = found
        for row in range(sheet.nrows):
            for index in range(sheet.row_len(row)):
                if column := styles[sheet.cell_xf_index(row, index)]:
                    found[index][row] = column
    return shown


def of_ods(archive: ZipFile) -> dict[str, Formats]:
    """OpenDocument keeps each cell's text as it is shown, so the format is read from that."""
    shown: dict[str, Formats] = {}
    found: Formats = defaultdict(dict)
    seen: dict[object, Column | None] = {}
    row = 0
    with archive.open("content.xml") as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag == f"{_TABLE}table":
                shown[element.get(f"{_TABLE}name", "")], found, row = found, defaultdict(dict), 0
            elif element.tag == f"{_TABLE}table-row":
                rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
                for index, column in _ods_cells(element, seen):
                    found[index].update(dict.fromkeys(rows, column))
                row = rows.stop
                element.clear()
    return shown


def _ods_cells(row: ElementTree.Element, seen: dict[object, Column | None]) -> Iterator[tuple[int, Column]]:
    index = 0
    for cell in row:
        start, index = index, index + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if (kind := cell.get(f"{_OFFICE}value-type", "")) in ("percentage", "currency", "float"):
            text = "".join(cell.itertext())
            key = (kind, start, cell.get(f"{_TABLE}style-name"), shapes_of(text)[0], text[:1] == "0")
            if key not in seen:
                seen[key] = _shown_as(kind, text, cell.get(f"{_OFFICE}value"))
            if column := seen[key]:
                yield from ((covered, column) for covered in range(start, index))


def _shown_as(kind: str, text: str, value: str | None) -> Column | None:
    if kind == "float" and text.replace(",", ".") == value:
        return None
    if text.isdigit() and text[0] == "0" and len(text) > 1:
        return column_of("0" * len(text))
    readings = [TextColumn("", [text]).read(Habits(mark)) for mark in ("point", "comma")]
    numeric = [(typed.values[0], typed.column) for typed in readings]
    errors = [(abs(n - float(value or 0)), column) for n, column in numeric if isinstance(n, int | float)]
    if not errors:
        return Column("", "percent", 2) if kind == "percentage" else None
    column = min(errors, key=lambda pair: pair[0])[1]
    return replace(column, grouped=True) if column.kind == "money" else column


def _xlsx_styles(archive: ZipFile) -> dict[bytes, Column]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN | {
        int(code.get("numFmtId", 0)): code.get("formatCode", "") for code in root.iterfind("{*}numFmts/*")
    }
    columns = (
        column_of(codes.get(int(style.get("numFmtId", 0)), "")) for style in root.iterfind("{*}cellXfs/*")
    )
    return {b"%d" % index: column for index, column in enumerate(columns) if column}


def _check_extent(path: str, xml: bytes) -> None:
    stated = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4000])
    if stated and (_index(stated[1]) + 1) * int(stated[2]) <= MOST_CELLS:
        return
    # The stated extent counts cells that are only formatted, which often run to the sheet's edge.
    if filled := re.findall(rb'c r="([A-Z]+)(\d+)"[^>/]*>', xml):
        columns = max(map(_index, {letters for letters, _ in filled})) + 1
        check_cells(path, int(filled[-1][1]), columns)


def _uncalculated(xml: bytes) -> str:
    for found in re.finditer(rb"</f>(?:<v ?/>|<v></v>)?</c>", xml):
        start = xml.rfind(b"<c ", 0, found.start())
        if b't="str"' not in (cell := xml[start : found.start()]) and (
            name := re.search(rb'r="(\w+)"', cell)
        ):
            return name[1].decode()
    return ""


def _index(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
