"""Excel: a sheet for each table and chart, between a list of contents and the pages, text and sources."""

from pipeline.diagnostics import Report
from pipeline.render.labels import labels
from pipeline.render.model import Document
from pipeline.render.xlsx import limits, overview, pictures
from pipeline.render.xlsx.book import Book
from pipeline.render.xlsx.reading import Reading


def render(report: Report, document: Document) -> bytes:
    label, reading = labels(document.lang), Reading(report, document)
    has_prose = any(line.is_prose for line in reading.lines)
    about = []
    if has_prose or not reading.sheets or any(page.properties or page.tags for page in document.pages):
        about.append(overview.pages(document))
    if has_prose:
        about.append(overview.text(reading))
    else:
        reading.link_to_sheets()
    if document.sources:
        about.append(overview.sources(document))
    # These are named first, so that a table called Sources is the one to give way.
    names = limits.Names()
    first = names.new(label.contents)
    for sheet in about:
        sheet.name = names.new(sheet.title)
    sheets = [
        part
        for sheet in (*reading.sheets, *about)
        for part in limits.fit(report, sheet, names, label.continued)
    ]
    contents = overview.contents(
        document, sheets, pictures.of_logo(report, document) if document.theme.logo else None
    )
    contents.name = first
    return Book(report, document).write([contents, *sheets])
