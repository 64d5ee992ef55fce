"""A drawing that grows downwards, and text measured and wrapped for it."""

import re
from collections.abc import Sequence
from html import escape

from pipeline.document.theme import INK, LINE, MUTED, Theme
from pipeline.render.fonts import SANS, text_width

WIDTH = 640
SIZE = 12.5
SMALL = 11
LEADING = 15
_LONGEST_LABEL = 240  # characters; a longer one is a paragraph, and ends in an ellipsis
# A line may end after a space or a hyphen, or on either side of a CJK letter.
_CJK = "\u2e80-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"(?:[{_CJK}][、。，）」』！？]?|[^\s{_CJK}]+?(?:(?<=[^\W\d][-/_])|(?=[\s{_CJK}]|$)))\s*")


class Canvas:
    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        self.bottom = 4.0  # of all that is drawn so far
        self._parts: list[str] = []

    def text(self, x: float, y: float, words: str, anchor: str = "start", *, muted: bool = False) -> None:
        """One line, centred on `y`."""
        kind, colour = ("muted", MUTED) if muted else ("text", INK)
        self._text(x, y + SIZE * 0.34, words, anchor, f'class="chart-{kind}" fill="#{colour}"')

    def lines(self, x: float, top: float, lines: Sequence[str], anchor: str, *, muted: bool = False) -> None:
        for index, line in enumerate(lines):
            self.text(x, top + (index + 0.5) * LEADING, line, anchor, muted=muted)

    def value(self, x: float, y: float, words: str, anchor: str = "middle") -> None:
        self._text(
            x, y + SMALL * 0.34, words, anchor, f'class="chart-text" fill="#{INK}" font-size="{SMALL}"'
        )

    def slanted(self, x: float, y: float, words: str) -> None:
        """A line that rises at 45 degrees, and ends here."""
        turn = f'transform="rotate(-45 {x:.1f} {y:.1f})"'
        self._text(x, y + SIZE * 0.34, words, "end", f'class="chart-text" fill="#{INK}" {turn}')

    def rule(self, x1: float, y1: float, x2: float, y2: float, *, axis: bool = False) -> None:
        kind, colour = ("axis", MUTED) if axis else ("grid", LINE)
        path = f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"
        self._parts.append(f'<path class="chart-{kind}" stroke="#{colour}" stroke-width="0.8" d="{path}"/>')

    def shape(self, series: int, path: str, *, opacity: float = 1, gap: bool = False) -> None:
        extra = (' stroke="#FFFFFF" stroke-linejoin="round"' if gap else "") + f' fill-opacity="{opacity:g}"'
        self._mark(series, path, f'fill="currentColor"{extra}', " chart-gap" * gap)

    def stroke(self, series: int, path: str, width: float) -> None:
        style = f'stroke-width="{width:g}" stroke-linejoin="round" stroke-linecap="round"'
        self._mark(series, path, f'fill="none" stroke="currentColor" {style}')

    def dots(
        self, series: int, points: Sequence[tuple[float, float]], radius: float, opacity: float = 1
    ) -> None:
        places = dict.fromkeys(f"M{x - radius:.1f} {y:.1f}" for x, y in points)
        arc = f"a{radius:g} {radius:g} 0 1 0"
        circle = f"{arc} {2 * radius:g} 0{arc} {-2 * radius:g} 0"
        self.shape(series, "".join(place + circle for place in places), opacity=opacity)

    def swatch(self, series: int, x: float, top: float) -> None:
        self.shape(series, box(x, top + 2.5, 10, 10))

    def caption(self, words: str, x: float = 2, anchor: str = "start") -> None:
        """The name of an axis, on lines of its own."""
        lines = wrap(words, WIDTH * 0.7)
        self.lines(x, self.bottom, lines, anchor, muted=True)
        self.bottom += len(lines) * LEADING + 4

    def legend(self, names: Sequence[str]) -> None:
        x, height = 2.0, 0
        for series, name in enumerate(names):
            lines = wrap(name, WIDTH - 20)
            width = 15 + widest(lines)
            if x + width > WIDTH:
                x, self.bottom, height = 2, self.bottom + height, 0
            self.swatch(series, x, self.bottom)
            self.lines(x + 15, self.bottom, lines, "start")
            x, height = x + width + 12, max(height, max(1, len(lines)) * LEADING + 3)
        self.bottom += height + 2

    def svg(self, title: str) -> str:
        height = round(self.bottom + 4)
        families = ", ".join(f"'{name}'" for name in (self.theme.font.replace("'", ""), SANS) if name)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="chart" role="img" width="{WIDTH}" '
            f'height="{height}" viewBox="0 0 {WIDTH} {height}" font-size="{SIZE}" direction="ltr" '
            f'font-family="{escape(families)}, Calibri, Arial, sans-serif">'
            f"<title>{escape(title)}</title>{''.join(self._parts)}</svg>"
        )

    def _text(self, x: float, y: float, words: str, anchor: str, style: str) -> None:
        self._parts.append(
            f'<text {style} x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'
        )

    def _mark(self, series: int, path: str, style: str, classes: str = "") -> None:
        if path:
            colour = self.theme.series(series)
            self._parts.append(
                f'<path class="chart-s{series}{classes}" color="#{colour}" {style} d="{path}"/>'
            )


def box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:.2f} {y:.2f}h{width:.2f}v{height:.2f}h{-width:.2f}z"


def widest(lines: Sequence[str], size: float = SIZE) -> float:
    return max((text_width(line, size) for line in lines), default=0)


def words(label: str) -> list[str]:
    """The pieces between which a line may break, each with the space after it."""
    label = " ".join(label.split())
    return _WORD.findall(label if len(label) <= _LONGEST_LABEL else f"{label[:_LONGEST_LABEL]}…")


def wrap(label: str, width: float) -> list[str]:
    """Lines no wider than `width`. A word is broken only if it is wider than a line by itself."""
    lines = [""]
    for word in words(label):
        for piece in [word] if text_width(word.rstrip(), SIZE) <= width else word:
            if lines[-1] and text_width((lines[-1] + piece).rstrip(), SIZE) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines if line.strip()]
