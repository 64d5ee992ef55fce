"""All that native code does with a PDF. It runs as a program, so that a crash or a hang ends only itself.

The file comes on standard input, and an Extract leaves on standard output. Nothing of ours is imported.
"""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import cache, cached_property
from io import BytesIO
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct, msgpack
from msgspec.structs import replace

if TYPE_CHECKING:
    from liteparse.types import AnnotationRect, LayoutBlock, ParsedPage, TextItem

MOST_PAGES, MOST_PICTURES = 5000, 1000
_BATCH = 200  # pages in memory at once
_DOTS_PER_POINT, _MOST_DOTS = 150 / 72, 2000
_FEW_LETTERS = 200  # a scanner's stamp, or a title on a cover
_WHOLE_PAGE = 0.7  # of its area
_SMALLEST_FIGURE = 36  # points
_MARGIN = 0.12  # of a page's height, where a picture is a logo
_FAINTEST_INK = 24  # levels of grey
_UNMAPPED = re.compile("[\x00-\x08\ue000-\uf8ff\ufffd]")
_FLATTENED = str.maketrans("‘’‚‛“”„‟‐‑‒–—―−", "''''\"\"\"\"-------")  # as liteparse does
_RAISED = dict(zip("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻", strict=True))
_NUMBER = re.compile(r"[-−]?\d(?:[-−,]?\d){0,30}")


class Span(Struct, frozen=True, array_like=True, gc=False):
    """A stretch of text, in points from the page's top left."""

    text: str
    left: float
    top: float
    right: float
    size: float
    bold: bool


class Region(Struct, frozen=True, array_like=True):
    kind: Literal["heading", "text", "code", "table", "picture"]
    box: tuple[float, float, float, float]  # left, top, right, bottom
    spans: list[Span] = []  # in reading order; of a table, all within its box
    head: list[str] = []
    rows: list[list[str]] = []
    picture: bytes = b""  # JPEG


class WebLink(Struct, frozen=True, array_like=True):
    url: str
    text: str
    box: tuple[float, float, float, float]


class Sheet(Struct, frozen=True, array_like=True):
    """One page."""

    height: float
    regions: list[Region]  # in reading order
    scan: bytes = b""  # all of it as JPEG, if it has ink but hardly any text
    fields: list[tuple[str, str]] = []  # what was typed into a form
    links: list[WebLink] = []


class Extract(Struct, frozen=True):
    sheets: list[Sheet] = []
    refusal: Literal["", "encrypted", "damaged", "pages", "pictures"] = ""


class _Lettering:
    """A page's letters as printed. liteparse flattens quotes and dashes, and reads 10³ as 103."""

    def __init__(self, page: Any) -> None:
        self._page, self._letters = page, page.get_textpage()
        text = re.sub("[\x02\ufffe]", "-", self._letters.get_text_range())  # a hyphen that ends a line
        printed = list(text)
        for index in self._raised(text) if len(text) == self._letters.count_chars() else ():
            printed[index] = _RAISED.get(text[index], text[index])
        self._flat = "".join(text.translate(_FLATTENED).split())
        self._printed = "".join("".join(printed).split())

    def _raised(self, text: str) -> Iterator[int]:
        from pypdfium2.raw import FS_RECTF, FPDFText_GetLooseCharBox  # type: ignore[import-untyped]

        handle, rect = self._letters.raw, FS_RECTF()

        @cache
        def box(index: int) -> tuple[float, float, float]:
            FPDFText_GetLooseCharBox(handle, index, rect)
            return rect.left, rect.bottom, rect.top - rect.bottom

        def is_above(index: int, base: int) -> bool:
            (left, bottom, height), (start, floor, full) = box(index), box(base)
            beside = 0 < left - start < full * (index - base + 1)
            return beside and height < 0.85 * full and 0.25 * full < bottom - floor < 0.8 * full

        for found in _NUMBER.finditer(text):
            start, end = found.span()
            before = text[max(0, start - 3) : start]
            for base in (start, start - len(before) + len(before.rstrip()) - 1):
                if 0 <= base < end - 1 and is_above(end - 1, base):
                    yield from (index for index in range(start, end) if is_above(index, base))
                    break

    def restored(self, region: Region) -> Region:
        if self._flat == self._printed:
            return region
        return replace(
            region,
            spans=[replace(span, text=self._as_printed(span.text)) for span in region.spans],
            head=list(map(self._as_printed, region.head)),
            rows=[list(map(self._as_printed, row)) for row in region.rows],
        )

    def _as_printed(self, text: str) -> str:
        """Left as it is, unless the page prints it in one way only."""
        flat, forms, at = "".join(text.split()), set[str](), -1
        while flat not in forms and (at := self._flat.find(flat, at + 1)) >= 0:
            forms.add(self._printed[at : at + len(flat)])
        if len(forms) != 1 or flat in forms:
            return text
        letters = iter(forms.pop())
        return "".join(it if it.isspace() else next(letters) for it in text)

    def link(self, url: str, box: tuple[float, float, float, float]) -> WebLink:
        (left, top, right, bottom), height = box, self._page.get_height()
        middle = height - (top + bottom) / 2
        # Drawn in, so as not to touch the letters around it.
        text = self._letters.get_text_bounded(left + 1, middle - 1, right - 1, middle + 1)
        return WebLink(url, " ".join(text.split()), box)

    def close(self) -> None:
        self._page.close()


class _Painter:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.painted = 0

    @cached_property
    def _document(self) -> Any:
        import pypdfium2  # type: ignore[import-untyped]

        return pypdfium2.PdfDocument(self._data)

    def lettering(self, number: int) -> _Lettering:
        return _Lettering(self._document[number - 1])

    def is_covered(self, number: int) -> bool:
        """Whether bitmaps fill the page."""
        from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

        page = self._document[number - 1]
        boxes = (image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
        area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
        return bool(area >= _WHOLE_PAGE * math.prod(page.get_size()))

    def paint(self, number: int, box: tuple[float, float, float, float] | None = None) -> bytes:
        """A page or a part of it; nothing if that is blank."""
        page = self._document[number - 1]
        width, height = page.get_size()
        left, top, right, bottom = box or (0, 0, width, height)
        crop = [max(0, side) for side in (left, height - bottom, width - right, top)]
        sides = (width - crop[0] - crop[2], height - crop[1] - crop[3])
        if min(sides) < 1:
            return b""
        # Scanners give their pages any size, so a whole page has its dots whatever its points.
        scale = min(_DOTS_PER_POINT if box else math.inf, (_MOST_DOTS - 1) / max(sides))
        image = page.render(scale, crop=crop).to_pil()
        page.close()
        darkest, lightest = image.convert("L").getextrema()
        if lightest - darkest < _FAINTEST_INK:
            return b""
        self.painted += 1
        image.convert("RGB").save(out := BytesIO(), "JPEG", quality=80)
        return out.getvalue()


def extract(data: bytes) -> Extract:
    from liteparse import LiteParse, ParseError

    # Its own removal of running heads takes headings and lines of the body with them.
    parser = LiteParse(
        ocr_enabled=False,
        quiet=True,
        max_pages=MOST_PAGES,
        extract_blocks=True,
        extract_annotations=True,
        extract_form_fields=True,
        keep_headers_footers=True,
    )
    painter, sheets = _Painter(data), []
    try:
        for batch in parser.parse_batches(data, _BATCH):
            if batch.total_pages > MOST_PAGES:
                return Extract(refusal="pages")
            for page in batch.result.pages:
                sheets.append(_sheet(page, painter))
                if sheets[-1].scan and painter.painted > MOST_PICTURES:
                    return Extract(refusal="pictures")
    except ParseError as error:
        return Extract(refusal="encrypted" if re.search("(?i)password|security", str(error)) else "damaged")
    return Extract(sheets)


def _sheet(page: ParsedPage, painter: _Painter) -> Sheet:
    letters = "".join(page.text.split())
    if not letters or len(_UNMAPPED.findall(letters)) > len(letters) / 3:
        return Sheet(page.height, [], painter.paint(page.page_num))
    covered = len(letters) < _FEW_LETTERS and painter.is_covered(page.page_num)
    claimed = {
        index for block in page.blocks or () if block.kind != "table" for index in block.text_item_indices
    }
    loose = [item for index, item in enumerate(page.text_items) if index not in claimed and item.text.strip()]
    regions = []
    for block in page.blocks or ():
        if block.kind == "table":
            regions.append(_table(block, loose))
        elif block.kind != "figure":
            regions += [_region(block, page.text_items)] if block.kind != "rule" else []
        elif not covered and _is_figure(box := _box(block.bbox), page):
            picture = painter.paint(page.page_num, box) if painter.painted < MOST_PICTURES else b""
            regions += [Region("picture", box, picture=picture)] if picture else []
    fields = [
        (field.alternate_name or field.name or "", field.value)
        for field in page.form_fields or ()
        if field.value and field.checked is not False and (field.checked or field.value not in page.text)
    ]
    with closing(painter.lettering(page.page_num)) as lettering:
        regions = list(map(lettering.restored, regions))
        links = [lettering.link(it.uri, _box(it.rect)) for it in page.annotations or () if it.uri]
    return Sheet(page.height, regions, painter.paint(page.page_num) if covered else b"", fields, links)


def _is_figure(box: tuple[float, float, float, float], page: ParsedPage) -> bool:
    """Not an icon, a logo, or what lies behind the text."""
    left, top, right, bottom = box
    return (
        min(right - left, bottom - top) >= _SMALLEST_FIGURE
        and (right - left) * (bottom - top) < _WHOLE_PAGE * page.width * page.height
        and bottom > _MARGIN * page.height
        and top < (1 - _MARGIN) * page.height
    )


def _box(rect: AnnotationRect | None) -> tuple[float, float, float, float]:
    return (rect.x, rect.y, rect.x + rect.width, rect.y + rect.height) if rect else (0, 0, 0, 0)


def _table(block: LayoutBlock, items: list[TextItem]) -> Region:
    left, top, right, bottom = box = _box(block.bbox)
    within = [
        _span(it)
        for it in items
        if left < it.x + it.width / 2 < right and top < it.y + it.height / 2 < bottom
    ]
    rows = [[cell.text for cell in row] for row in block.rows or ()]
    return Region("table", box, within, [cell.text for cell in block.header or ()], rows)


def _region(block: LayoutBlock, items: list[TextItem]) -> Region:
    left, top, right, bottom = box = _box(block.bbox)
    text = (block.marker or "") + (block.text or "\n".join(block.lines or ()))
    spans = [_span(items[index]) for index in block.text_item_indices if items[index].text.strip()]
    # What liteparse cannot trace to its stretches is kept, as lines.
    if not spans:
        lines = block.lines or [f"{block.marker or ''} {block.text or ''}".strip()]
        step = (bottom - top) / len(lines) or 1
        spans = [Span(it, left, top + n * step, right, step, block.bold) for n, it in enumerate(lines) if it]
    if block.kind == "code":
        return Region("code", box, spans)
    return Region("heading" if block.kind == "heading" else "text", box, _as_read(spans, text))


def _span(item: TextItem) -> Span:
    size = item.font_size or 0
    if not size / 2 < item.height < size * 2:  # the font was scaled by a matrix
        size = item.height * 0.85
    bold = re.search("(?i)bold|black|heavy|cmbx", item.font_name or "") is not None
    return Span(item.text, item.x, item.y, item.x + item.width, max(1, round(size, 1)), bold)


def _as_read(spans: list[Span], text: str) -> list[Span]:
    """They come from top to bottom, even where `text` runs on from one column into the next."""
    waiting = {index: _squeezed(span.text) for index, span in enumerate(spans)}
    text, at = _squeezed(text), 0
    if text == "".join(waiting.values()):
        return spans
    ordered: list[Span] = []
    while fitting := [index for index, it in waiting.items() if text.startswith(it, at)]:
        below = (
            n
            for n in fitting
            if ordered and spans[n].left < ordered[-1].right and ordered[-1].left < spans[n].right
        )
        at += len(waiting.pop(found := next(below, fitting[0])))
        ordered.append(spans[found])
    return ordered + [spans[index] for index in waiting]


def _squeezed(text: str) -> str:
    return "".join(text.replace("-", "").split())


if __name__ == "__main__":
    sys.stdout.buffer.write(msgpack.encode(extract(sys.stdin.buffer.read())))
