"""Real vaults lose no words on the way to the single file, or to the site."""

import re
import shutil
from collections import Counter

import pyromark
import pytest
from lxml import html

from tests.render.html.sample import read

_FRONT_MATTER = re.compile(r"\A\ufeff?---\n.*?\n---", re.S)
# What a reader is not meant to see: comments, link targets, callout kinds, footnote labels, and the source
# of formulas, diagrams and Dataview queries.
_DRAWN = re.compile(r"^```(mermaid|dataview)$.*?^```|^\$\$$.*?^\$\$$", re.S | re.M)
_UNSHOWN = re.compile(r"%%.*?%%|\[\[.*?\]\]|\[![\w-]+\]|\[\^\w+\]")


def words(text):
    return Counter(re.findall(r"[a-z]{3,}|[\u4e00-\u9fff]", text.lower()))


def written(path):
    """By plain CommonMark, which shares none of our own reading."""
    source = path.read_text(encoding="utf-8")
    if re.search(r"^draft: true", "".join(_FRONT_MATTER.findall(source)), re.M):
        return Counter()
    markup = pyromark.html(_UNSHOWN.sub(" ", _DRAWN.sub("", _FRONT_MATTER.sub("", source))))
    return words(html.fromstring(f"<div>{markup}</div>").text_content())


def shown(path):
    return words(read(path).find(".//main").text_content())


@pytest.mark.needs("corpus")
@pytest.mark.parametrize("vault", ["quartz-docs", "zh-llm-wiki/wiki", "rust-llm-wiki/wiki"])
def test_no_words_are_lost(corpus, project, vault):
    shutil.copytree(corpus / "vaults" / vault, project / "wiki")
    project.write({"recipes/doc.yaml": "sources: [wiki/**/*.md]\noutputs: [html, site]"}).run("build")
    expected, in_site = Counter(), Counter()
    for path in (project / "wiki").rglob("*.md"):
        expected.update(written(path))
    for path in (project / "outputs/doc/site").rglob("*.html"):
        in_site.update(shown(path))
    assert expected.total() > 10_000
    assert dict(expected - shown(project / "outputs/doc/doc.html")) == {}
    assert dict(expected - in_site) == {}
