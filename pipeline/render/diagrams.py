"""Mermaid source as SVG, with no browser."""

import json

from pipeline.diagnostics import Report
from pipeline.document.theme import Theme
from pipeline.document.tree import Diagram


def diagram_svg(report: Report, diagram: Diagram, theme: Theme) -> str | None:
    """None after a warning: then show the source as code."""
    import merman  # type: ignore[import-untyped]

    from pipeline.render import svg

    try:
        drawn = merman.Merman().render_svg(diagram.text, json.dumps({"svg": {"pipeline": "resvg-safe"}}))
    except merman.MermanError as error:
        report.warn(diagram.at, f"cannot draw this diagram: {error.message}")
        return None
    root = svg.parse(drawn.encode())
    svg.disarm(root)
    return svg.serialise(root)
