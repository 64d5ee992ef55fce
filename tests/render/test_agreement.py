"""One business report in several formats: they agree, and none needs touching up."""

import re

import pytest
from pptx import Presentation
from pypdfium2 import PdfDocument

from tests.render.docx.reading import WordFile, text
from tests.render.office import assert_sound, find, xml_parts
from tests.render.pptx.decks import assert_tidy, paragraphs, title, titled

_CHART = "```chart\ntype: {}\ndata: raw/sales.csv\nx: month\ny: {}\ntitle: {}\n```\n\n"
_CHARTS = [("bar", "sales", "Takings"), ("area", "loss", "Losses"), ("bar", "[sales, loss]", "Both")]
_FILES = {
    "raw/sales.csv": "month,sales,loss\n"
    + "".join(f"2026-{n:02}-01,{900 + n},-{90 + n}\n" for n in range(1, 13)),
    "raw/a/log.md": "One.",
    "raw/b/log.md": "Two.",
    "wiki/review.md": (
        "# Review\n\n## Summary\n\nUp.^[raw/sales.csv] Again.^[raw/sales.csv]\n\n"
        "Logged.^[raw/a/log.md]^[raw/b/log.md]\n\n## Sales\n\n"
        + "".join(_CHART.format(*chart) for chart in _CHARTS * 2)
        + "## Voices\n\n> We waited for months.\n> — A customer\n\n"
        "## Aside\n\n> It rained — and then it stopped.\n\n## Outlook\n\nWe expect growth.\n"
    ),
}


def _printed(path):
    return "\n".join(page.get_textpage().get_text_range() for page in PdfDocument(path))


@pytest.fixture(scope="module")
def built(new_project):
    return lambda kind: new_project().bake(kind, _FILES, "title: Review")


@pytest.fixture(scope="module")
def word(built):
    return WordFile(built("docx"))


@pytest.fixture(scope="module")
def deck(built):
    path = built("pptx")
    assert_sound(path)
    return Presentation(path)


def test_word_and_pdf_have_the_same_footnotes_with_no_repeats_in_a_chapter(built, word):
    expected = ["sales.csv", "log (raw/a/log.md)", "log (raw/b/log.md)", "sales.csv"]
    assert [text(note) for note in word.notes(word.body)] == [f" Source: {name}" for name in expected]
    assert re.findall(r"Source: ([^\r\n]+)", _printed(built("pdf"))) == expected


def test_a_repeat_in_word_is_a_cross_reference(word):
    assert_sound(word.path)
    paragraph = word.paragraph("Up.")
    (name,) = find(paragraph, "w:bookmarkStart/@w:name")
    assert f"NOTEREF {name} " in "".join(find(paragraph, "w:fldSimple/@w:instr"))
    assert text(paragraph) == "Up. Again.1"


def test_a_report_made_long_by_its_charts_has_contents(word):
    assert "Contents" in text(word.body)


def test_native_bars_and_areas_start_at_zero_and_dates_have_room(deck):
    charts = [shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart]
    ends = [(chart.value_axis.minimum_scale, chart.value_axis.maximum_scale) for chart in charts]
    assert ends[:3] == [(0, None), (None, 0), (None, None)]
    assert b'<c:tickLblSkip val="2"/>' in charts[0].part.blob


def test_a_chart_names_the_slide_that_it_opens(deck):
    assert_tidy(deck)
    assert [title(slide) for slide in deck.slides][3:6] == ["Sales", "Losses", "Both"]


def test_a_speaker_has_a_line_of_their_own(deck):
    said = [each.text.strip() for each in paragraphs(*titled(deck, "Voices"), *titled(deck, "Aside"))]
    assert said == ["We waited for months.", "— A customer", "It rained — and then it stopped."]


def test_a_lone_sentence_is_set_large(deck):
    (paragraph,) = paragraphs(*titled(deck, "Outlook"))
    assert titled(deck, "Outlook")[0].slide_layout == titled(deck, "Voices")[0].slide_layout
    assert paragraph.text == "We expect growth." and not paragraph.runs[0].font.italic


def test_series_of_different_sizes_share_the_separators_on_their_axis(project):
    files = {
        "raw/sales.csv": "month,big,small\nJan,25000,900\n",
        "wiki/a.md": _CHART.format("line", "[small, big]", "A"),
    }
    (chart,) = [
        each.chart for each in Presentation(project.bake("pptx", files)).slides[1].shapes if each.has_chart
    ]
    assert chart.value_axis.tick_labels.number_format == "#,##0"
    assert b"General" not in chart.part.blob.partition(b"<c:val>")[2].partition(b"</c:val>")[0]


@pytest.mark.parametrize("kind", ["pdf", "docx", "pptx", "xlsx", "html", "md"])
def test_an_untitled_callout_is_titled_in_the_language_of_the_document(project, kind):
    path = project.bake(kind, "> [!warning]\n> Nass.\n\n> [!tip] Eigener\n> Trocken.", "lang: de")
    if kind == "pdf":
        written = _printed(path)
    elif kind.endswith("x"):
        written = "".join(word for part in xml_parts(path).values() for word in part.itertext())
    else:
        written = path.read_text(encoding="utf-8")
    assert "Warnung" in written and "Eigener" in written and "Tipp" not in written
