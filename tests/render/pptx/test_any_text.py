"""Whatever the blocks and however they nest, the deck is tidy and no word goes missing."""

import re
from io import BytesIO
from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pptx import Presentation

from pipeline.diagnostics import Report
from pipeline.document import tree
from pipeline.render.model import Document
from pipeline.render.pptx import render
from pipeline.render.pptx.model import Run, words
from pipeline.render.pptx.prose import points
from tests.render.pptx.decks import SENTENCE, all_text, assert_tidy


@st.composite
def pages(draw):
    numbers = count()

    def text():
        gap = draw(st.sampled_from([" ", ". A ", "。", " <&> ", " שלום "]))
        return "".join(f"w{next(numbers)}w{gap}" for _ in range(draw(st.sampled_from([0, 1, 1, 3, 30, 200]))))

    def inlines():
        makers = [
            text,
            text,
            lambda: tree.Code(text()),
            tree.LineBreak,
            lambda: tree.Note((tree.Paragraph((text(),)),)),
        ]
        return tuple(make() for make in draw(st.lists(st.sampled_from(makers), max_size=2)))

    def table():
        width = draw(st.integers(1, 3))
        head, *rows = (tuple(inlines() for _ in range(width)) for _ in range(draw(st.integers(1, 3))))
        return tree.Table(("",) * width, head, tuple(rows))

    def blocks(depth):
        makers = [
            lambda: tree.Paragraph(inlines()),
            lambda: tree.Heading(draw(st.integers(2, 5)), inlines()),
            lambda: tree.CodeBlock(f"{text()}\n\n{text()}"),
            table,
            tree.Rule,
        ]
        if depth:
            makers += [
                lambda: tree.Quote(blocks(depth - 1)),
                lambda: tree.Callout(draw(st.sampled_from(["tip", "notes"])), ("Title",), blocks(depth - 1)),
                lambda: tree.List(
                    (tree.Item(blocks(depth - 1)),), draw(st.sampled_from([None, 0, 7, 10**8]))
                ),
            ]
        return tuple(make() for make in draw(st.lists(st.sampled_from(makers), max_size=2 + depth * 2)))

    made = tuple(
        tree.Page(f"{n}.md", f"Page {n}", blocks(2)) for n in range(draw(st.sampled_from([1, 2, 5])))
    )
    return made, next(numbers)


@settings(max_examples=40, phases=[Phase.generate])
@given(pages())
def test_no_word_is_lost(made):
    content, total = made
    deck = Presentation(BytesIO(render(Report(), Document("Deck", content))))
    assert_tidy(deck)
    assert set(map(int, re.findall(r"w(\d+)w", all_text(deck)))) == set(range(total))


@pytest.mark.parametrize(
    "middle", ["Dr. Quill", "e.g. Porcelain", "version 2.5", "the U.S. Army", "J. Quill"]
)
def test_an_abbreviation_ends_no_sentence(middle):
    sentence = SENTENCE.format(middle) + " "
    assert list(map(words, points((Run(sentence * 4),)))) == [sentence] * 4


def test_a_citation_stays_with_its_sentence():
    cited = (Run(SENTENCE), Run("[1]", note="a source"), Run(" "))
    assert points(cited * 4) == [cited] * 4
