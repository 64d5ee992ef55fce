"""CSV and TSV files, whatever really separates their cells."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import islice

import chardet

from pipeline.diagnostics import Place, Report, problem
from pipeline.document.data.numbers import shapes_of, spellings
from pipeline.ingest.tables import MOST_BYTES
from pipeline.ingest.tables.grid import Grid, check_cells

# What Excel saves text as, in Western Europe, the Americas, Japan and China.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932", "gb18030")
_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 200


def decode(report: Report, path: str, data: bytes) -> str:
    hint = "save it with the UTF-8 encoding"
    encoding = (
        chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    )
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise problem(Place(path), "is not text, or is in an unknown encoding", hint) from None
    if not encoding.lower().startswith(("utf", "ascii")):
        report.note(
            Place(path), f"is not UTF-8, and was read as {encoding}", f"if letters look wrong, {hint}"
        )
    return text


def read_delimited(report: Report, path: str, data: bytes) -> Grid:
    text = decode(report, path, data)
    csv.field_size_limit(MOST_BYTES)
    if declared := re.match(r'(?i)"?sep=(.)"?(?=[\r\n])', text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = text[:200_000]
        separator = max(_SEPARATORS, key=lambda separator: _fit(sample, separator))
        if not _fit(sample, separator)[0]:
            separator = "\t"
    check_cells(path, 1, text.count(separator) if '"' not in text else 0)
    rows, lines = _rows(path, text, separator)
    widths = Counter(map(len, rows))
    width = max(widths, default=0)
    check_cells(path, len(rows), width)
    if len(widths.keys() - {0, 1}) > 1:
        _warn_of_long_row(report, path, rows, lines, separator)
    if len(widths) > 1:
        for row in [row for row in rows if len(row) < width]:
            row += [""] * (width - len(row))
    # Semicolons are what a spreadsheet writes where the comma is the decimal mark, but not only there.
    return Grid("", rows, {";": "", ",": ".,"}.get(separator, "."), lines)


def _fit(sample: str, separator: str) -> tuple[float, bool, int]:
    """How well a separator splits the sample: the share of rows that agree on a width, and the width."""
    reader = csv.reader(StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [row for row in islice(reader, _SAMPLE_ROWS) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, False, 0
    width, agreeing = max(widths.items(), key=lambda pair: pair[::-1])
    if len(rows[0]) == 1 and (agreeing == 1 < len(rows) - 1 or _is_one_number_each(rows[1:], separator)):
        return 0, False, 0
    # Commas turn up inside cells far more often than the others do.
    return agreeing / len(rows), separator in "\t;", width


def _is_one_number_each(rows: list[list[str]], separator: str) -> bool:
    """Whether these are a single column of numbers such as `3,5`."""
    return all(spellings(shapes_of(separator.join(row))[0]) for row in rows)


def _rows(path: str, text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    # The last line is a sentinel: a quotation mark that is never closed swallows it.
    source = StringIO(f"{text.rstrip(chr(0x1A))}\n\n.", newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, lines = [], [1]
    for row in reader:
        rows.append(row)
        lines.append(reader.line_num + 1)
    if rows.pop() != ["."]:
        hint = 'close it, and write a quotation mark within a cell as ""'
        raise problem(Place(path, lines[-2]), "a quotation mark opens a cell and is never closed", hint)
    return rows, lines


def _warn_of_long_row(
    report: Report, path: str, rows: list[list[str]], lines: list[int], separator: str
) -> None:
    """A row that is longer than the header, between rows that are not, has had a cell split in two."""
    header = 0
    for index, row in enumerate(rows):
        if len(row) < 2:
            header = 0
        elif not header:
            header = len(row) if index == 0 or len(row) >= len(rows[min(index + 1, len(rows) - 1)]) else 0
        elif any(row[header:]) and (index > 1 or header * 2 > len(row)):
            message = f"this row has {len(row)} cells, but the header has {header}"
            report.warn(
                Place(path, lines[index]), message, f'put quotes around a cell that holds "{separator}"'
            )
            return
