"""A source as code is given it: data and pictures as they are, and anything else as what a model may read."""

import csv
import io
from collections.abc import Iterator

from pipeline.document.tree import DataTable
from pipeline.document.write import page_markdown
from pipeline.ingest.pages import MARKDOWN, PICTURES, suffix
from pipeline.ingest.tables import RECORDS, SUFFIXES, WORKBOOKS
from pipeline.sessions.library import Library


def files_for(library: Library, source: str) -> Iterator[tuple[str, bytes]]:
    """A page's own bytes hold its comments, a Word file's its deleted text, an export's other chats."""
    kind = suffix(source)
    if kind in (*PICTURES, ".txt", *SUFFIXES) and kind not in RECORDS:
        data = library.reads.read(source) or b""
        yield from _workbook(source, data) if kind in WORKBOOKS else [(source, data)]
        return
    (page,) = library.pages([source])
    if kind in RECORDS and any(isinstance(it, DataTable) and it.source for it in page.blocks):
        yield source, library.reads.read(source) or b""
    else:
        yield source if kind in MARKDOWN else f"{source}.md", page_markdown(page).encode()


def _workbook(source: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """With a sheet that is hidden, only the others are given."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if len(visible) == len(book.sheets_metadata):
        yield source, data
        return
    for name in visible:
        text = io.StringIO()
        csv.writer(text).writerows(book.get_sheet_by_name(name).to_python())
        yield f"{source}.{name.replace('/', '_')}.csv", text.getvalue().encode()
