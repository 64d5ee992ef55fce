"""The tree written as Markdown reads back as the same tree."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.document.text import plain
from pipeline.document.tree import Paragraph, Styled, Table, Target
from pipeline.document.write import to_markdown
from tests.document.sketch import parsed, sketch
from tests.document.test_markdown import CASES

MARKS = [*"\\`*_[]()<>#!|~=$%^&:;-+.1 a中：", "[[", "]]", "**", "==", "%%", "$$", "<!--", "-->", "amp;", "b>"]
texts = (
    st.lists(st.sampled_from(MARKS), min_size=1, max_size=12)
    .map(lambda parts: " ".join("".join(parts).split()))
    .filter(bool)
)


def reread(blocks):
    return parsed("start\n\n***\n\n" + to_markdown(blocks))[0].blocks[2:]


@pytest.mark.parametrize("text", [text for text in CASES if "id=" not in text and "{#" not in text])
def test_round_trip(text):
    blocks = parsed(text)[0].blocks
    assert sketch(reread(blocks)) == sketch(blocks)


@settings(max_examples=500)
@given(texts)
def test_text_stays_text(text):
    paragraph, table = reread((Paragraph((text,)), Table(("",), (("h",),), (((text,),),))))
    assert paragraph.children == table.rows[0][0] == (text,)


@settings(max_examples=300)
@given(texts, texts, texts, st.sampled_from(["strong", "emphasis", "strike", "highlight"]))
def test_a_style_holds_between_any_neighbours(before, inner, after, style):
    (paragraph,) = reread((Paragraph((before, Styled(style, (inner,)), after)),))
    assert plain(paragraph.children) == before + inner + after
    assert Styled(style, (inner,)) in paragraph.children


def test_ordinary_prose_is_not_escaped():
    text = "Tea $3 [sic], snake_case, 2 * 3 < 7 & C# at ~5% (C:\\temp), a == b, x^2!"
    assert to_markdown((Paragraph((text,)),)) == f"{text}\n"


def test_places_and_citations_are_shown():
    blocks = (Target("a.pdf#page=3"), *parsed("## Costs\n\nUp.^[b.pdf#page=2] ^rise")[0].blocks)
    assert to_markdown(blocks) == "[page=3]\n\n## Costs\n\nUp.^[b.pdf#page=2] ^rise\n"
