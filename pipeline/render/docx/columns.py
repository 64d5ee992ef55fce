"""How a table is fitted to the page: the size of its type, and the width of each column."""

import re
from heapq import nlargest
from typing import NamedTuple

from pipeline.document.text import plain
from pipeline.document.tree import Code, Image, Inlines, Table
from pipeline.render.docx.markup import PIXEL, POINT
from pipeline.render.fonts import text_width


class Type(NamedTuple):
    style: str
    size: float
    padding: int  # at each side of a cell


class Band(NamedTuple):
    """Columns that stand side by side."""

    columns: list[int]
    widths: list[int]


class Need(NamedTuple):
    """A column's widths in ems: with no word broken, and with no line wrapped."""

    least: float
    most: float


TYPES = (Type("TableText", 9.5, 110), Type("TableTextSmall", 8, 70), Type("TableTextTiny", 7, 40))
_MOST_COLUMNS = 63  # Word's limit
_LONGEST_WORD = 13  # ems; a longer one, such as an address, may break
_LONGEST_LINE = 45  # ems; so that one long cell does not starve the other columns
_MEASURED = 12  # the longest cells of each column
# A line may break at a space, after a hyphen within a word, and between any two CJK letters.
_BREAKS = re.compile(r" |(?<=[^\W\d]-)|(?<=[^\x00-\u2e7f])")


def needs(table: Table, breadth: float) -> list[Need]:
    """`breadth` is how much wider than Arial the font may be."""
    found = []
    for index in range(len(table.aligns)):
        cells = {row[index] for row in table.rows}
        texts = {(plain(cell), _is_code(cell), _pictures(cell)) for cell in cells}
        longest = nlargest(_MEASURED, texts, key=lambda text: (len(text[0]) + text[2], text))
        measures = [_measure(text, pictures, mono=mono) for text, mono, pictures in longest]
        measures += [_measure(plain(row[index]), 0, bold=True) for row in (table.head, table.foot) if row]
        least, most = zip(Need(1.2, 2), *measures, strict=True)
        found.append(Need(max(least) * breadth, max(most) * breadth))
    return found


def fits(wanted: list[Need], width: int, type_: Type) -> bool:
    return len(wanted) <= _MOST_COLUMNS and sum(_twips(need.least, type_) for need in wanted) <= width


def arrange(wanted: list[Need], width: int) -> tuple[Type, list[Band]]:
    """The largest type that fits. If none does, the table is cut into bands that repeat its first column."""
    for type_ in TYPES:
        if fits(wanted, width, type_):
            return type_, [Band(list(range(len(wanted))), _share(wanted, width, type_))]
    type_, rest = TYPES[1], range(1, len(wanted))
    groups = [[0]]
    # As few bands as will do, and of even size, so that the last is not a stub.
    for bands in range(2, len(wanted) + 1):
        size = -(-len(rest) // bands)
        groups = [[0, *rest[start : start + size]] for start in range(0, len(rest), size)]
        if all(fits([wanted[at] for at in group], width, type_) for group in groups):
            break
    return type_, [Band(group, _share([wanted[at] for at in group], width, type_)) for group in groups]


def _share(wanted: list[Need], width: int, type_: Type) -> list[int]:
    """Each column gets its least, and what is left goes to those that would wrap."""
    least = [_twips(need.least, type_) for need in wanted]
    shares = [_twips(need.most, type_) for need in wanted]
    if sum(least) >= width:
        shares = least
    elif sum(shares) > width:
        part = (width - sum(least)) / (sum(shares) - sum(least))
        shares = [low + (high - low) * part for low, high in zip(least, shares, strict=True)]
    widths = [int(share * width / sum(shares)) for share in shares]
    widths[-1] += width - sum(widths)
    return widths


def _twips(ems: float, type_: Type) -> float:
    return ems * type_.size * POINT + 2 * type_.padding + 10


def _measure(text: str, pictures: float, *, mono: bool = False, bold: bool = False) -> Need:
    text = text[:400]
    word = max(
        text_width(word, 1, mono=mono, bold=bold) for word in nlargest(2, _BREAKS.split(text), key=len)
    )
    line = text_width(text[:100], 1, mono=mono, bold=bold) + pictures
    # Prose in a column one word wide cannot be read.
    least = min(max(word, min(line / 3, 7)), _LONGEST_WORD)
    return Need(least, max(least, min(line, _LONGEST_LINE)))


def _is_code(cell: Inlines) -> bool:
    return Code in map(type, cell)


def _pictures(cell: Inlines) -> float:
    return sum((part.width or 200) * PIXEL / 190 for part in cell if isinstance(part, Image))
