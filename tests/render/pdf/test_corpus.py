"""Real vaults lose no word in a PDF."""

import re
import shutil

import pytest

from pipeline.diagnostics import Report
from pipeline.document import tree
from pipeline.document.markdown import parse
from tests.render.pdf.reading import Pdf

WORD = re.compile(r"[A-Za-z0-9]+|[^\x00-\x7f\s]")


def texts(node):
    """What is shown as it was written: linking rewords page links and embeds, and computes some blocks."""
    match node:
        case str(text) | tree.Code(text):
            yield text
        case tree.CodeBlock(text, language) if language not in ("mermaid", "dataview", "base"):
            yield text
        case tuple():
            for each in node:
                yield from texts(each)
        case tree.PageLink() | tree.Image() | tree.CodeBlock():
            pass
        case tree.Node():
            for field in ("title", "children", "blocks", "items", "head", "rows"):
                yield from texts(getattr(node, field, ()))


@pytest.mark.needs("corpus")
@pytest.mark.parametrize("vault", ["quartz-docs", "zh-llm-wiki/wiki", "rust-llm-wiki/wiki"])
def test_no_word_is_lost_or_off_the_page(project, corpus, vault):
    shutil.copytree(corpus / "vaults" / vault, project / "wiki", copy_function=shutil.copyfile)
    pdf = Pdf(project.bake("pdf", {}, warns=True))
    pdf.assert_inside_margins()
    pages = [parse(Report(), path.name, path.read_text("utf-8")) for path in (project / "wiki").rglob("*.md")]
    written = {word for text in texts(tuple(pages)) for word in WORD.findall(text)}
    assert len(written) > 2000
    # A word may be styled in part, and is then two strings in the tree.
    unseen = written - set(WORD.findall(pdf.text))
    assert {word for word in unseen if word not in pdf.text} == set()
