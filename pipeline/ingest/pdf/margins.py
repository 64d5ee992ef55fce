"""Taking page numbers and running heads out of a PDF's pages."""

import re
from collections import Counter
from collections.abc import Iterator

from pipeline.ingest.pdf.lines import Line, Part, body_size

_BAND = 0.13  # of a page's height
_APART = 1.7  # ems from one line's top to the next, beyond which they are not one text
_NUMBER = re.compile(r"(?<![\d.,])\d{1,5}(?![.,]?\d)")
_OURS = "\0"  # stands for the page's own number
_FOLIO = re.compile(
    rf"(?i)\W*?(?:(?:page|p\.|seite|página|第) ?)?{_OURS}(?: ?(?:of|/|von|de|sur) ?\d+| ?页.{{0,9}})?\W*"
)
_ROMAN = re.compile("x{0,3}(?:ix|iv|v?i{0,3})")


def without_margins(pages: list[list[Part]], heights: list[float]) -> list[list[Part]]:
    """What the first page has in its margins stays, but for its number: that is the letterhead."""
    largest = body_size(pages) * 1.1
    found = [
        (number, line)
        for number, (parts, height) in enumerate(zip(pages, heights, strict=True), 1)
        for line in _outermost(parts, height)
        if line.size <= largest
    ]
    # Printed numbers may start anywhere, but keep in step with the pages.
    steps = {(number, int(it) - number) for number, line in found for it in _NUMBER.findall(line.text)}
    offsets = Counter(offset for _, offset in sorted(steps))
    offset = next((offset for offset, times in offsets.most_common(1) if times > 1), 0)
    marked = [
        [re.sub(rf"(?<!\d){number + offset}(?!\d)", _OURS, it, count=1) for it in line.cells]
        for number, line in found
    ]
    keys = [(" ".join(cells), round(line.top / 4)) for cells, (_, line) in zip(marked, found, strict=True)]
    repeats = Counter(keys)
    dropped = set()
    for (number, line), cells, key in zip(found, marked, keys, strict=True):
        numbered = [_FOLIO.fullmatch(cell) or _ROMAN.fullmatch(cell) for cell in cells]
        if all(numbered) or (number > 1 and (numbered[0] or numbered[-1] or repeats[key] > 1)):
            dropped.add(id(line))
    return [[part for part in parts if id(part) not in dropped] for parts in pages]


def _outermost(parts: list[Part], height: float) -> Iterator[Line]:
    """The lines at the head and the foot that stand apart from the rest."""
    lines = sorted((part for part in parts if isinstance(part, Line)), key=lambda line: line.top)
    for ordered, edge in ((lines, 0.0), (lines[::-1], height)):
        for index, line in enumerate(ordered[:4]):
            if abs(line.top - edge) > _BAND * height:
                break
            if index + 1 == len(ordered) or abs(ordered[index + 1].top - line.top) > _APART * line.size:
                yield from ordered[: index + 1]
                break
