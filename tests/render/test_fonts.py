"""Every script is drawn from our own fonts, and what no font has is said."""

import re
import zlib

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from pipeline.diagnostics import NOWHERE, Report
from pipeline.document.theme import Theme
from pipeline.render.fonts import coverage, text_width
from tests.render.pdf.reading import Pdf

SAMPLES = [
    "使用“Rust”编写",
    "ひらがな",
    "한국어",
    "Привет",
    "Γειά",
    "Tiếng",
    "हिन्दी",
    "สวัสดี",
    "→≤∀✓★𝔸",
    "┌─┐",
    "😀✅",
]
NOWHERE_DRAWN = "\U0010fffd"


def font_names(pdf):
    return {name.decode() for name in re.findall(rb"/BaseFont/[A-Z]{6}\+([A-Za-z0-9]+-\w+)", pdf.data)}


def test_our_fonts_suffice(monkeypatch):
    monkeypatch.setattr(coverage, "_system", lambda: pytest.fail("the system's fonts were scanned"))
    faces = coverage.Typefaces(Report(), Theme(font="serif"), NOWHERE)
    text = " ".join([*SAMPLES, "مرحبا שלום 👨‍👩‍👧 ⚠️"])
    assert faces.drawable(text, NOWHERE) == text
    assert faces.body == "Source Serif 4"


def test_scripts_are_intact_with_real_bold_and_italic(project):
    pdf = Pdf(project.bake("pdf", "\n\n".join([*SAMPLES, "مرحبا", "שלום", "*slanted* **结论** `code`"])))
    for sample in [*SAMPLES, "مرحبا", "שלום"]:
        assert sample in pdf.letters
    expected = {"SourceSans3-It", "NotoSansCJKjp-Bold", "SourceCodePro-Regular", "NotoSansArabic-Regular"}
    assert expected <= font_names(pdf)


def test_a_chinese_name_does_not_make_a_paragraph_chinese(project):
    pdf = Pdf(project.bake("pdf", "The potters of “景德镇” have fired porcelain for a thousand years."))
    streams = re.findall(rb"stream\n(x.*?)endstream", pdf.data, re.S)
    assert any(b"/Lang(zh)" in zlib.decompressobj().decompress(stream) for stream in streams)
    assert pdf.box("“")[0] - pdf.box("of")[2] < 5  # a Chinese quotation mark stands well to the right


def test_a_character_in_no_font_is_shown_as_its_code_point_with_its_line(project):
    page = "# T@\n\nfirst\nthen @\n\n```\na\nb@\n```\n\n|h|\n|-|\n|c@|\n\n## H@\n".replace("@", NOWHERE_DRAWN)
    pdf = Pdf(project.bake("pdf", page, "title: Signs", warns=True))
    for lead in ("T", "then", "b", "c", "H"):
        assert f"{lead}U+10FFFD" in pdf.letters
    lines = re.findall(r"wiki/page.md:(\d+): no font can draw U\+10FFFD", project.stderr)
    assert sorted(map(int, lines)) == [1, 4, 8, 13, 15]


def test_a_themes_font_that_is_absent_is_reported(project):
    pdf = Pdf(project.bake("pdf", "Text.", "theme: {font: Sorce Serif 4}", warns=True))
    assert 'the font "Sorce Serif 4" is not installed' in project.stderr
    assert 'did you mean "Source Serif 4"?' in project.stderr
    assert "SourceSans3-Regular" in font_names(pdf)


def test_a_system_font_draws_what_ours_cannot(project, tmp_path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((250, 700))
    pen.lineTo((500, 0))
    pen.closePath()
    builder, glyph = FontBuilder(1000), pen.glyph()
    builder.setupGlyphOrder([".notdef", "peak"])
    builder.setupCharacterMap({ord(NOWHERE_DRAWN): "peak"})
    builder.setupGlyf({".notdef": glyph, "peak": glyph})
    builder.setupHorizontalMetrics({".notdef": (500, 0), "peak": (500, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Peak", "styleName": "Regular", "psName": "Peak-Regular"})
    builder.setupOS2()
    builder.setupPost()
    for folder in (".fonts", "Library/Fonts"):
        (tmp_path / folder).mkdir(parents=True)
        builder.save(tmp_path / folder / "peak.ttf")
    project.env["HOME"] = str(tmp_path)
    assert "Peak-Regular" in font_names(Pdf(project.bake("pdf", f"A {NOWHERE_DRAWN}.")))


def test_text_width_allows_for_arial_and_for_wide_scripts():
    assert 22.78 <= text_width("Hello", 10) < 24.5  # Arial's own is 22.78
    assert text_width("Hello", 10, bold=True) > text_width("Hello", 10)
    assert text_width("烧制", 10) == text_width("烧制", 10, mono=True) == 20
    assert text_width("e\u0301", 10) == text_width("e", 10)
    assert text_width("i─", 10, mono=True) == text_width("WW", 10, mono=True)
