"""Mermaid, drawn with no browser."""

import re
from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest
from PIL import Image

from pipeline.diagnostics import Place, Report
from pipeline.document.theme import Theme
from pipeline.document.tree import Diagram
from pipeline.render.diagrams import diagram_svg
from pipeline.render.images import rasterise

PAGE = Path(__file__).with_name("diagrams.md").read_text(encoding="utf-8")
SOURCES = re.findall(r"```mermaid\n(.*?)```", PAGE, re.S)
WORDS = [
    "再晾干一天",
    "烧制一批",
    "wears",
    "a week",
    "places",
    "陶土",
    "Bisque",
    "Kilns",
    "hire",
    "glaze",
]


def draw(source, accent="1F5C8B"):
    report = Report()
    return diagram_svg(report, Diagram(source, Place("wiki/page.md", 10)), Theme(accent)), report.diagnostics


def labels(svg):
    return ["".join(text.itertext()) for text in fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize(
    ("source", "word"), list(zip(SOURCES, WORDS, strict=True)), ids=[s.split()[0] for s in SOURCES]
)
def test_each_kind_is_plain_svg_and_the_same_every_time(source, word):
    svg, warnings = draw(source)
    assert not warnings and "<foreignObject" not in svg
    assert any(word in label for label in labels(svg))
    assert draw(source)[0] == svg


def test_a_diagram_takes_the_accent():
    image = Image.open(BytesIO(rasterise(draw('pie\n"a": 1', accent="AA1100")[0]).data))
    assert image.getpixel((image.width // 3, image.height // 2))[:3] == (0xAA, 0x11, 0)


def test_crowded_gantt_dates_are_thinned():
    dates = [label for label in labels(draw(SOURCES[6])[0]) if label.startswith("2026")]
    assert dates[:2] == ["2026-03-01", "2026-03-05"]


def test_a_diagram_cannot_run_or_fetch():
    source = """%%{init: {"securityLevel": "loose", "themeCSS": "a{fill:url(outside.svg)}"}}%%
        graph LR
        a["kept<script>outside()</script><img src='outside.png' onerror='outside()'>"]
        click a href "javascript:outside()"
    """
    svg, _ = draw(source)
    assert "kept" in labels(svg)[0] and "outside" not in svg


@pytest.mark.parametrize(
    ("source", "line", "reason"),
    [
        ("graph LR\na-->b\nc-->[", 13, "Unterminated node label"),
        ("nosuchDiagram\nx", 11, "No Mermaid diagram type"),
        ('graph LR\na["$$x^2$$"]', 10, "math"),
        ("graph LR\n" + "a-->b\n" * 10_000, 10, "longer than 50,000"),
    ],
    ids=range(4),
)
def test_bad_source_is_a_warning_at_its_line(source, line, reason):
    svg, (warning,) = draw(source)
    assert svg is None and warning.at.line == line and reason in warning.message
