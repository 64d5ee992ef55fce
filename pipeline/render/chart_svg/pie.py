"""A pie beside its key, which gives every slice's name, value and share, so no label is ever crowded."""

import math

from pipeline.document.tree import Chart, Column, Series
from pipeline.document.values import show
from pipeline.render.chart_svg.canvas import LEADING, WIDTH, Canvas, widest, wrap

_RADIUS = 112
_KEY = 2 * _RADIUS + 60  # where the key starts
_MOST_SLICES = 30  # as many as there are colours
_SHARE = Column("", "percent", decimals=1)
Slice = tuple[str, float | None]


def pies(canvas: Canvas, chart: Chart, other: str) -> None:
    names = [show(category, chart.x) for category in chart.categories]
    for series in chart.series:
        canvas.caption(series.column.name)
        _pie(canvas, _fewer(list(zip(names, series.values, strict=True)), other), series)


def _size(value: float | None) -> float:
    """A negative or missing value is in the key, but can have no slice."""
    return max(value or 0, 0)


def _fewer(slices: list[Slice], other: str) -> list[Slice]:
    if len(slices) <= _MOST_SLICES:
        return slices
    ranked = sorted(slices, key=lambda piece: -_size(piece[1]))
    rest = ranked[_MOST_SLICES - 1 :]
    return [*ranked[: _MOST_SLICES - 1], (f"{other} ({len(rest)})", sum(_size(value) for _, value in rest))]


def _pie(canvas: Canvas, slices: list[Slice], series: Series) -> None:
    whole = sum(_size(value) for _, value in slices)
    values = [show(value, series.column) for _, value in slices]
    # Percentages that make up the whole are their own shares.
    shared = not (series.column.kind == "percent" and abs(whole - 1) < 0.005)
    shares = [show(_size(value) / whole, _SHARE) if shared and _size(value) else "" for _, value in slices]
    numbers = widest(values) + widest(shares) + 32
    names = [wrap(name, max(WIDTH - _KEY - 20 - numbers, 60)) for name, _ in slices]
    right = min(WIDTH - 2, _KEY + 18 + max(map(widest, names), default=0) + numbers)
    heights = [max(1, len(lines)) * LEADING + (7 if len(slices) < 15 else 3) for lines in names]
    height = max(2 * _RADIUS + 8, sum(heights))
    x, y = _RADIUS + 24, canvas.bottom + height / 2
    top, angle = y - sum(heights) / 2 + 3, 0.0
    if not whole:
        canvas.stroke(0, _sector(x, y, 0, math.tau), 0.5)
    for index, (_, value) in enumerate(slices):
        if _size(value):
            start, angle = angle, angle + math.tau * (_size(value) / whole)
            canvas.shape(index, _sector(x, y, start, angle), gap=True)
        canvas.swatch(index, _KEY, top)
        canvas.lines(_KEY + 17, top, names[index], "start")
        canvas.lines(right - widest(shares) - 14, top, [values[index]], "end")
        canvas.lines(right, top, [shares[index]], "end", muted=True)
        top += heights[index]
    canvas.bottom += height


def _sector(x: float, y: float, start: float, end: float) -> str:
    """Clockwise from the top, as two arcs: one arc cannot make a whole circle."""
    first, middle, last = (
        f"{x + _RADIUS * math.sin(angle):.2f} {y - _RADIUS * math.cos(angle):.2f}"
        for angle in (start, (start + end) / 2, end)
    )
    arc = f"A{_RADIUS} {_RADIUS} 0 0 1 "
    centre = "" if end - start > math.tau - 1e-9 else f"L{x:.2f} {y:.2f}"
    return f"M{first}{arc}{middle}{arc}{last}{centre}z"
