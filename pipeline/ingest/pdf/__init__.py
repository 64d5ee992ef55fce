"""A PDF as a page, with a `page=N` place on each of its pages."""

import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePosixPath

from msgspec import msgpack
from msgspec.structs import replace

from pipeline.diagnostics import Place, Report, problem
from pipeline.document.anchors import Anchors, slug
from pipeline.document.text import clean, plain
from pipeline.document.tree import Block, Heading, Page, Paragraph, Table, Target
from pipeline.ingest.pdf import native
from pipeline.ingest.pdf.grids import code_block, tables
from pipeline.ingest.pdf.lines import Line, Part, left_column_first, parts_of
from pipeline.ingest.pdf.margins import without_margins
from pipeline.ingest.pdf.prose import Prose
from pipeline.ingest.pictures import Pictures

_SECONDS = 600
_HEADER_WITHIN = 1024  # bytes
_PIXELS_PER_POINT = 96 / 72
_SPLIT = "split it into several files"
_RESAVE = "open it in a PDF viewer, and print it to a new PDF"
_REFUSALS = {
    "encrypted": ("is encrypted, and needs a password", "save a copy without the password"),
    "damaged": ("is damaged, and cannot be read as a PDF", f"fetch it again; or {_RESAVE}"),
    "pages": (f"has more than {native.MOST_PAGES:,} pages", _SPLIT),
    "pictures": (f"has more than {native.MOST_PICTURES:,} scanned pages and figures", _SPLIT),
}


def pdf_page(report: Report, path: str, data: bytes) -> Page:
    at, sheets = Place(path), _sheets(path, data)
    pages = without_margins([parts_of(sheet) for sheet in sheets], sheets)
    pages = list(map(left_column_first, pages))
    prose, pictures = Prose(pages, at), Pictures(path)
    blocks: list[Block] = []
    scanned = []
    for number, (sheet, parts) in enumerate(zip(sheets, pages, strict=True), 1):
        blocks.append(Target(f"{path}#page={number}"))
        if sheet.scan:
            blocks.append(Paragraph((pictures.add(sheet.scan, ".jpg"),), at))
            scanned += [] if parts else [number]
        blocks += _blocks(parts, prose, pictures, at)
        blocks += (
            Paragraph((" ".join(clean(f"{name}: {value}").split()),), at) for name, value in sheet.fields
        )
    _carry_headers(blocks)
    if scanned:
        which = f"page {scanned[0]} has" if len(scanned) == 1 else f"pages {_ranges(scanned)} have"
        hint = "only a model with `vision` reads a picture; to search or quote it, add a text layer with OCR"
        report.warn(at, f"{which} no text layer, and can only be shown as a picture", hint)
    elif len(blocks) == len(sheets):
        raise problem(at, "has nothing on its pages", "leave it out, or export it again")
    elif sum(region.kind == "picture" for it in sheets for region in it.regions) >= native.MOST_PICTURES:
        report.warn(at, f"only its first {native.MOST_PICTURES:,} figures are read", _SPLIT)
    title = _take_title(blocks) or " ".join(clean(PurePosixPath(path).stem).split())
    anchors = Anchors(path)
    named = (
        replace(block, anchor=anchors.new(slug(plain(block.children))))
        if isinstance(block, Heading)
        else block
        for block in blocks
    )
    return Page(path, title, tuple(named), pictures=pictures.all())


def _sheets(path: str, data: bytes) -> list[native.Sheet]:
    at = Place(path)
    # liteparse would hand any other kind of file to LibreOffice.
    if (start := data.find(b"%PDF-", 0, _HEADER_WITHIN)) < 0:
        raise problem(
            at, "is not a PDF" if data else "is empty", "fetch it again, or give it its true suffix"
        )
    try:
        done = subprocess.run(
            [sys.executable, "-P", native.__file__],
            input=data[start:],
            capture_output=True,
            timeout=_SECONDS,
            env={name: value for name, value in os.environ.items() if not name.startswith("LITEPARSE_")},
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise problem(at, f"was not read within {_SECONDS // 60} minutes", _SPLIT) from None
    except subprocess.CalledProcessError as error:
        last_words = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_words or f"status {error.returncode}"
        raise problem(at, f"may be damaged: the PDF reader crashed on it ({cause})", _RESAVE) from None
    extract = msgpack.decode(done.stdout, type=native.Extract)
    if extract.refusal:
        raise problem(at, *_REFUSALS[extract.refusal])
    return extract.sheets


def _blocks(parts: list[Part], prose: Prose, pictures: Pictures, at: Place) -> Iterator[Block]:
    lines: list[Line] = []
    for part in parts:
        if isinstance(part, Line):
            lines.append(part)
            continue
        yield from prose.blocks(lines)
        lines = []
        if part.kind == "table":
            yield from tables(part, at)
        elif part.kind == "code":
            yield code_block(part, at)
        else:
            width = round((part.box[2] - part.box[0]) * _PIXELS_PER_POINT)
            yield Paragraph((pictures.add(part.picture, ".jpg", width=width),), at)
    yield from prose.blocks(lines)


def _carry_headers(blocks: list[Block]) -> None:
    """A table that runs on to the next page takes its header along, so that each page can be read alone."""
    for index in range(2, len(blocks)):
        match blocks[index - 2 : index + 1]:
            case [Table() as first, Target(), Table(head=()) as rest] if rest.aligns == first.aligns:
                blocks[index] = replace(rest, head=first.head)


def _take_title(blocks: list[Block]) -> str:
    """The heading that opens the first page, if it outranks all the others."""
    headings = [block for block in blocks if isinstance(block, Heading)]
    if (
        not headings
        or headings[0] is not blocks[1]
        or any(it.level <= headings[0].level for it in headings[1:])
    ):
        return ""
    del blocks[1]
    return plain(headings[0].children)


def _ranges(numbers: list[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda it: it[1] - it[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
