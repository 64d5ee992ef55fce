"""Text sizes for Mermaid's layout. Its own guess is too narrow for our fonts, and for a browser's Arial."""

import re

import merman  # type: ignore[import-untyped]

from pipeline.render.fonts import text_width

_Kind = merman.MermanTextMeasurementResultKind
_SIZES = {"MEASURE", "WRAPPED", "MERMAID_CALCULATE_TEXT_DIMENSIONS"}
_UNBREAKABLE = re.compile(r"\s*(?:[^\s\u2e80-\u9fff\uff00-\uffef]+|.)")


class Measurer(merman.MermanTextMeasurer):  # type: ignore[misc]
    def measure(self, request: merman.MermanTextMeasureRequest) -> merman.MermanTextMeasureResult | None:
        """None leaves the answer to the library, which is right about heights and offsets."""
        operation = request.operation.name
        if operation in _SIZES:
            kind = _Kind.METRICS
        elif operation.endswith(("BOX_WIDTH", "RECT_WIDTH", "TEXT_WIDTH", "LENGTH")):
            kind = _Kind.LENGTH
        else:
            return None
        widths = _line_widths(request, request.max_width if operation == "WRAPPED" else None)
        return merman.MermanTextMeasureResult(
            result_kind=kind,
            width=max(widths),
            height=len(widths) * request.line_height,
            length=max(widths),
            line_count=len(widths),
            bbox_left=None,
            bbox_right=None,
            raw_width=None,
        )


def _line_widths(request: merman.MermanTextMeasureRequest, room: float | None) -> list[float]:
    bold = request.font_weight in ("bold", "bolder", "600", "700", "800", "900")
    widths: list[float] = []
    for line in re.split(r"\n|<br\s*/?>", request.text):
        widths.append(0)
        for word in _UNBREAKABLE.findall(line):
            width = text_width(word, request.font_size, bold=bold)
            if room and widths[-1] and widths[-1] + width > room:
                widths.append(text_width(word.lstrip(), request.font_size, bold=bold))
            else:
                widths[-1] += width
    return widths
