"""PDF: typeset by Typst, or printed from our HTML by WeasyPrint when the output brings its own CSS."""

from pipeline.diagnostics import Report
from pipeline.render.model import Document


def render(report: Report, document: Document) -> bytes:
    if document.css is not None:
        from pipeline.render.pdf.printed import printed

        return printed(report, document)
    from pipeline.render.pdf.typeset import typeset

    return typeset(report, document)
