"""Column widths and a type size that keep a table on the page."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.document.text import plain
from pipeline.document.tree import Code, Image, Inlines, Styled, Table
from pipeline.render.fonts import text_width
from pipeline.render.pdf.inlines import CODE_SCALE
from pipeline.render.pdf.words import split

PADDING = 0.55  # ems, on each side of a cell
_SIZES = (9.5, 8.5, 7.5)
_SMALLEST = 6.5
_LONGEST_WORD = 16.0  # ems; a longer one is broken rather than given room
_PROSE = 7.0  # ems; sentences are hard to read in less
_PICTURE = 12.0


class Need(NamedTuple):
    """A column's ems without padding: to break no word, and to wrap no line."""

    least: float
    most: float


class Band(NamedTuple):
    """The columns that are set side by side, and the points that each gets."""

    columns: Sequence[int]
    widths: list[float]


class Plan(NamedTuple):
    size: float
    landscape: bool
    bands: list[Band]


def plan(table: Table, width: float, landscape_width: float, stretch: float) -> Plan:
    """Smaller type first, then a landscape page, and last several tables that share the first column.

    `landscape_width` is 0 where the page cannot turn. `stretch` scales `text_width` to the font in use.
    """
    needs = [_need(table, index, stretch) for index in range(len(table.aligns))]
    room = max(width, landscape_width)
    choices = [(size, width) for size in _SIZES] + [(size, room) for size in (*_SIZES[1:], _SMALLEST)]
    for size, available in choices:
        if _ems(needs) * size <= available:
            band = Band(range(len(needs)), _share(needs, available, size))
            return Plan(size, available > width, [band])
    size = _SIZES[-1]
    bands = [
        Band(columns, _share([needs[index] for index in columns], room, size))
        for columns in _split(needs, room / size)
    ]
    return Plan(size, room > width, bands)


def _ems(needs: Sequence[Need]) -> float:
    return sum(need.least + 2 * PADDING for need in needs)


def _split(needs: list[Need], ems: float) -> list[list[int]]:
    bands = [[0]]
    for index in range(1, len(needs)):
        if len(bands[-1]) > 1 and _ems([needs[column] for column in (*bands[-1], index)]) > ems:
            bands.append([0])
        bands[-1].append(index)
    return bands


def _share(needs: list[Need], width: float, size: float) -> list[float]:
    spare = width / size - _ems(needs)
    wants = [need.most - need.least for need in needs]
    if spare < 0 or sum(wants) <= spare:
        ems = [(need.least if spare < 0 else need.most) + 2 * PADDING for need in needs]
        return [width * each / sum(ems) for each in ems]
    # Shares go by a root of the want, so that a short column is not wrapped for the sake of a long one.
    extra = [0.0] * len(needs)
    weight = sum(want**0.6 for want in wants)
    for index in sorted((index for index, want in enumerate(wants) if want), key=wants.__getitem__):
        extra[index] = min(wants[index], spare * wants[index] ** 0.6 / weight)
        spare -= extra[index]
        weight -= wants[index] ** 0.6
    return [(need.least + more + 2 * PADDING) * size for need, more in zip(needs, extra, strict=True)]


def _need(table: Table, index: int, stretch: float) -> Need:
    least = most = 1.0
    cells = dict.fromkeys((row[index], False) for row in table.rows)
    cells.update(dict.fromkeys((row[index], True) for row in (table.head, table.foot) if row))
    for cell, bold in cells:
        text = plain(cell)
        mono = any(isinstance(inline, Code) for inline in cell)
        bold = bold or any(isinstance(inline, Styled) for inline in cell)
        whole = max(_width(text, stretch, bold, mono), _pictures(cell))
        most = max(most, whole)
        if whole > least:
            longest = sorted(split(text)[::2], key=len)[-3:]
            widths = [_width(word, stretch, bold, mono) for word in longest]
            least = max(least, min(max(widths, default=0), _LONGEST_WORD), min(whole / 3, _PROSE))
    return Need(least, most)


def _width(text: str, stretch: float, bold: bool, mono: bool) -> float:
    """A cell with some code in it is measured as whichever face is the wider."""
    width = text_width(text, stretch, bold=bold)
    return max(width, text_width(text, CODE_SCALE, mono=True)) if mono else width


def _pictures(cell: Inlines) -> float:
    return _PICTURE if any(isinstance(inline, Image) for inline in cell) else 0
