"""A Word document as a page."""

from pipeline.diagnostics import Report
from pipeline.document.text import plain
from pipeline.document.tree import Blocks, Page, Paragraph, Rule
from pipeline.ingest.docx.body import Document, Story
from pipeline.ingest.docx.changes import accepted
from pipeline.ingest.office.package import Part, R, W, opened
from pipeline.ingest.titles import titled


def docx_page(report: Report, path: str, data: bytes) -> Page:
    with opened(report, path, data, "Word", f"{W}document") as main:
        document = Document(main)
        blocks = Story(document, main).blocks(main.root.iterfind(f"{W}body/*"))
        title = document.title
        margins = tuple(block for block in _margins(document, main) if plain(block.children) != title)
        ending: Blocks = (Rule(), *margins) if margins else ()
        return titled(report, path, title, (*blocks, *ending), main.package.pictures)


def _margins(document: Document, main: Part) -> list[Paragraph]:
    """The words of the headers and footers, each line once, but for those that number the pages."""
    lines: dict[str, Paragraph] = {}
    references = main.root.iter(f"{W}headerReference", f"{W}footerReference")
    for key in dict.fromkeys(each.get(f"{R}id") for each in references):
        if part := main.part(key):
            for paragraph in accepted(part.root).iter(f"{W}p"):
                if text := Story(document, part).margin_text(paragraph):
                    lines[text] = Paragraph((text,), main.package.at)
    return list(lines.values())
