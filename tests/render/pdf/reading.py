"""A PDF as its reader meets it: text, where that is drawn, pictures, links and bookmarks."""

import ctypes

import pypdfium2
import pypdfium2.raw as raw

from pipeline.diagnostics import Report
from pipeline.document.tree import Page
from pipeline.render.model import Document
from pipeline.render.pdf import render


class Pdf:
    def __init__(self, source):
        self.data = source if isinstance(source, bytes) else source.read_bytes()
        self.document = pypdfium2.PdfDocument(self.data)
        self.pages = [page.get_textpage().get_text_range().replace("\r", "") for page in self.document]
        self.text = "\n".join(self.pages)
        self.letters = "".join(self.text.split())

    def page_with(self, text):
        """The last, so not the contents."""
        return max(index for index, page in enumerate(self.pages) if text in page)

    def box(self, text):
        """Left, bottom, right and top."""
        words = self.document[self.page_with(text)].get_textpage()
        start, count = words.search(text, match_case=True).get_next()
        words.count_rects(start, count)
        return words.get_rect(0)

    def bookmarks(self):
        return [(mark.level, mark.get_title()) for mark in self.document.get_toc()]

    def pictures(self):
        """Each as its width and height in points."""
        found = [each for page in self.document for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
        return [(right - left, top - bottom) for left, bottom, right, top in (e.get_bounds() for e in found)]

    def destinations(self, index):
        """The pages that a page's links lead to."""
        page, position, link, pages = self.document[index], ctypes.c_int(0), raw.FPDF_LINK(), []
        while raw.FPDFLink_Enumerate(page, position, link):
            if destination := raw.FPDFLink_GetDest(self.document, link):
                pages.append(raw.FPDFDest_GetDestPageIndex(self.document, destination))
        return pages

    def assert_inside_margins(self, margin=25):
        for number, page in enumerate(self.document, 1):
            width, height = page.get_size()
            words = page.get_textpage()
            for left, bottom, right, top in map(words.get_rect, range(words.count_rects())):
                inside = margin <= left <= right <= width - margin and 15 <= bottom <= top <= height - 15
                assert inside, f"page {number}: {words.get_text_bounded(left, bottom, right, top)!r}"


def rendered(*blocks, **fields):
    """For trees that Markdown cannot spell, or too many of them to run the command for each."""
    report = Report()
    document = Document("Title", (Page("page.md", "", blocks),), **fields)
    return Pdf(render(report, document)), [each.message for each in report.diagnostics]
