"""Small pieces of HTML: escaping, the direction of text, and templates."""

import re
from functools import cache
from pathlib import Path

_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_HAS_RTL = re.compile(f"[{_RTL}]").search
_LETTER = re.compile(r"<[^>]*>|&\w+;|([^\W\d_])")


def escape(text: str) -> str:
    """Fit for an element's text, and for an attribute in double quotes."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def direction(html: str, rtl: bool) -> str:
    """The `dir` attribute of a block whose first letter runs against the document; else nothing.

    This is what `dir="auto"` means, but WeasyPrint lacks that, and it would not move a list's bullets.
    """
    if not rtl and (html.isascii() or not _HAS_RTL(html)):
        return ""
    letter = next((found[1] for found in _LETTER.finditer(html) if found[1]), None)
    if letter is None or bool(_HAS_RTL(letter)) == rtl:
        return ""
    return ' dir="ltr"' if rtl else ' dir="rtl"'


@cache
def template(name: str) -> str:
    """A file under `render/`, such as `html/templates/base.css`."""
    return (Path(__file__).parent.parent / name).read_text(encoding="utf-8")
