"""The sheets about the document: its contents, its pages, their text and its sources."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pipeline.document.text import plain
from pipeline.document.tree import Column, Page, Paragraph
from pipeline.render.labels import labels
from pipeline.render.model import Document
from pipeline.render.xlsx.model import Cell, Drawn, Field, Sheet
from pipeline.render.xlsx.reading import Reading
from pipeline.render.xlsx.tables import typed
from pipeline.render.xlsx.words import source_anchor

_MOST_PROPERTIES = 40  # with a column of their own; the rarer ones share one
_OPENING = 200  # characters


def contents(document: Document, sheets: Sequence[Sheet], logo: Drawn | None) -> Sheet:
    label = labels(document.lang)
    for number, sheet in enumerate(sheets):
        sheet.anchors[f"/contents/{number}"] = -1
    links = [Cell(sheet.name, target=f"/contents/{number}") for number, sheet in enumerate(sheets)]
    fields = _filled(
        Field(Column(label.sheet), links),
        Field(Column(label.title), [sheet.title if sheet.title != sheet.name else None for sheet in sheets]),
        Field(Column(label.page), [sheet.page or None for sheet in sheets], widest=40),
        Field(Column(label.rows, "number", grouped=True), [sheet.height for sheet in sheets]),
        Field(Column(label.source), [sheet.source or None for sheet in sheets], widest=40),
    )
    byline = " · ".join(filter(None, (document.author, document.date)))
    above = [
        *([Cell(picture=logo, role="remark")] if logo else []),
        Cell(document.title, role="title"),
        *(Cell(text, role="remark") for text in (document.subtitle, byline) if text),
        Cell(role="remark"),
    ]
    return Sheet(label.contents, fields, above=above, is_table=False)


def pages(document: Document) -> Sheet:
    label, listed = labels(document.lang), document.pages
    own = [{key: value for key, value in page.properties if key not in ("title", "tags")} for page in listed]
    counts = Counter(key for properties in own for key in properties)
    common = {key for key, _ in counts.most_common(_MOST_PROPERTIES)}
    keys = [key for key in counts if key in common]
    rows = [[Cell(), *(Cell(properties.get(key)) for key in keys)] for properties in own]
    rare = ["\n".join(f"{key}: {each[key]}" for key in each if key not in common) or None for each in own]
    fields = _filled(
        Field(
            Column(label.page),
            [Cell(page.title or document.title, target=page.path) for page in listed],
            widest=40,
        ),
        *(
            Field(Column(key), cells, "left", 40)
            for key, cells in zip(keys, typed(document, ["", *keys], rows)[1:], strict=True)
        ),
        Field(Column(label.properties), rare),
        Field(Column(label.tags), [", ".join(page.tags) or None for page in listed], widest=30),
        Field(Column(label.text), [_opening(page) for page in listed]),
        Field(Column(label.file), [page.path for page in listed], widest=45),
    )
    return Sheet(label.pages, fields, is_table=False)


def text(reading: Reading) -> Sheet:
    label, lines = labels(reading.document.lang), reading.lines
    several = len(reading.document.pages) > 1
    fields = _filled(
        Field(Column(label.page), [line.page or None for line in lines] if several else [], widest=28),
        Field(Column(label.text), [line.text for line in lines], widest=96),
        Field(Column(label.source), [line.source for line in lines], widest=36),
        kept=1,
    )
    return Sheet(label.text, fields, anchors=reading.anchors, is_table=False)


def sources(document: Document) -> Sheet:
    label, listed = labels(document.lang), document.sources
    citing: dict[str, dict[str, None]] = defaultdict(dict)
    for page in document.pages:
        for path, _ in page.cites:
            citing[path][page.title or document.title] = None
    fields = _filled(
        Field(Column("#", "number"), [source.number for source in listed], "left"),
        Field(Column(label.source), [source.title for source in listed]),
        Field(Column(label.file), [source.path for source in listed]),
        Field(Column(label.pages), [", ".join(citing[source.path]) or None for source in listed]),
    )
    anchors = {source_anchor(source.number): row for row, source in enumerate(listed)}
    return Sheet(label.sources, fields, anchors=anchors, is_table=False)


def _opening(page: Page) -> str | None:
    texts = (plain(block.children).strip() for block in page.blocks if isinstance(block, Paragraph))
    first = next(filter(None, texts), "")
    return (first if len(first) <= _OPENING else first[:_OPENING].rsplit(" ", 1)[0] + "…") or None


def _filled(*fields: Field, kept: int = 0) -> list[Field]:
    """Leave out the columns that have nothing in them, but for the one at `kept`."""
    return [
        field
        for index, field in enumerate(fields)
        if index == kept
        or any((each.value if isinstance(each, Cell) else each) is not None for each in field.values)
    ]
