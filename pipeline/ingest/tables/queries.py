"""The rules that read a data file and query it, so that neither is done again while nothing changes."""

import re

from msgspec import Struct
from msgspec.structs import replace

from pipeline.diagnostics import Place, Report, did_you_mean, problem
from pipeline.document.data.columns import UNKNOWN, Habits
from pipeline.document.tree import Cite, DataTable
from pipeline.engine import Job, Reads, rule
from pipeline.ingest.tables import MOST_BYTES
from pipeline.ingest.tables.sheets import Sheet, read_sheets


class DataFile(Struct, frozen=True, array_like=True):
    path: str
    habits: Habits = UNKNOWN


class Query(Struct, frozen=True, array_like=True):
    file: DataFile
    sheet: str = ""  # a sheet's name or a table's title; the first table, if empty
    sql: str = ""


@rule()
def file_sheets(reads: Reads, file: DataFile) -> Job[tuple[Sheet, ...]]:
    if (data := reads.read(file.path, MOST_BYTES)) is None:
        raise problem(Place(file.path), "no such file")
    return Job(Place(file.path), len(data) / 3e6, read_sheets, file.path, data, file.habits)


@rule()
def queried(reads: Reads, query: Query) -> Job[DataTable]:
    """A Problem with no path is in the query, at that line of it."""
    sheets = reads.ask(file_sheets, query.file)
    cells = sum(len(table.rows) * len(table.columns) for _, table in _tables(sheets))
    return Job(Place(), 0.15 + cells / 1e6, answer, query, sheets)


def answer(report: Report, query: Query, sheets: tuple[Sheet, ...]) -> DataTable:
    """The chosen table is `data`; the query may name the file's other sheets too."""
    from pipeline.ingest.tables.database import run_query

    chosen = choose(query, sheets)
    tables = {"data": chosen}
    for name, table in _tables(sheets):
        named = re.search(rf'(?i)(from|join|,)\s*"?{re.escape(name)}(?!\w)', query.sql)
        if name and named and name.lower() not in map(str.lower, tables):
            tables[name] = table
    return replace(run_query(report, tables, query.sql), source=chosen.source)


def choose(query: Query, sheets: tuple[Sheet, ...]) -> DataTable:
    """The table that a query is about, citing its sheet."""
    path, tables = query.file.path, _tables(sheets)
    if not tables:
        raise problem(Place(), f"{path} holds no table", "give it a row of column names, and rows below")
    wanted = query.sheet.casefold()
    found = [pair for pair in tables if not wanted or pair[0].casefold() == wanted]
    found += [pair for pair in tables if pair[1].title.casefold() == wanted]
    if not found:
        names = dict.fromkeys(name for sheet, table in tables for name in (sheet, table.title) if name)
        hint = did_you_mean(query.sheet, names) or f"remove #{query.sheet}"
        raise problem(Place(), f'{path} has no sheet or table named "{query.sheet}"', hint)
    # A sheet of notes, or a few lines of particulars, often comes before the real table.
    sheet, table = max(found, key=lambda pair: bool(pair[1].rows) * (1 + _has_figures(pair[1])))
    return replace(table, source=Cite(path, sheet if len(sheets) > 1 or wanted == sheet.casefold() else ""))


def _has_figures(table: DataTable) -> bool:
    return any(column.kind != "text" for column in table.columns)


def _tables(sheets: tuple[Sheet, ...]) -> list[tuple[str, DataTable]]:
    return [(sheet.name, block) for sheet in sheets for block in sheet.blocks if isinstance(block, DataTable)]
