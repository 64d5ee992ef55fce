"""The files that a site's pages share: styles, script, navigation and the search index.

Data travels as scripts, because a page that was opened from a disk may load nothing else.
"""

import re
from collections.abc import Iterable
from html import unescape

import msgspec

from pipeline.diagnostics import Report
from pipeline.render.html.markup import template
from pipeline.render.html.style import stylesheet
from pipeline.render.model import Document
from pipeline.render.site.layout import Entry

# These patterns read only our own HTML, in which text never holds `<` or `>`.
_SEARCHED = re.compile(r'<p class="tags">.*|<dl>(?s:.*?)</dl>')
_UNSEEN = re.compile(r'<(?:style|annotation|sup class="mark)\b.*?</(?:style|annotation|sup)>', re.S)
_WITHIN_A_WORD = re.compile(r"</?(?:span|a|code|em|strong|mark|del|u|su[bp]|kbd)\b[^>]*>")
_TAG = re.compile(r"<[^>]*>")


def styles(site: Document) -> bytes:
    return (
        stylesheet(site.theme, site.lang) + template("site/templates/site.css") + (site.css or "")
    ).encode()


def script() -> bytes:
    return (template("html/templates/page.js") + template("site/templates/site.js")).encode()


def navigation(entries: Iterable[Entry]) -> bytes:
    return _call("pages", list(entries))


def search_shard(report: Report, shards: int, pages: list[tuple[Entry, bytes]]) -> bytes:
    """The words of some pages, whole: matching substrings needs no word breaker, so any language works."""
    return _call("shard", {"of": shards, "pages": [(entry, _words(html.decode())) for entry, html in pages]})


def _words(page: str) -> str:
    header, _, rest = page.partition("<article>")
    html = " ".join((rest.rpartition("</article>")[0], *_SEARCHED.findall(header)))
    text = _TAG.sub(" ", _WITHIN_A_WORD.sub("", _UNSEEN.sub("", html)))
    return " ".join(unescape(text).split())


def _call(name: str, data: object) -> bytes:
    return b"wikibake.%b(%b);\n" % (name.encode(), msgspec.json.encode(data))
