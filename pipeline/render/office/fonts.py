"""The fonts that an Office file names: ones that come with Office, a script at a time."""

import re
from typing import NamedTuple

from pipeline.render.labels import is_rtl
from pipeline.render.model import Document

# LibreOffice stands Carlito in for Calibri, with the same widths, so lines break alike in both.
LATIN = "Calibri"
MONO = "Consolas"

_EAST_ASIAN = {
    "zh-CN": "Microsoft YaHei",
    "zh-TW": "Microsoft JhengHei",
    "ja-JP": "Yu Gothic",
    "ko-KR": "Malgun Gothic",
}
_INDIC = ("hi", "mr", "ne", "sa", "bn", "pa", "gu", "or", "ta", "te", "kn", "ml", "si")
_COMPLEX = {
    **dict.fromkeys(_INDIC, "Nirmala UI"),
    **dict.fromkeys(("th", "lo", "km"), "Leelawadee UI"),
}


class Fonts(NamedTuple):
    body: str
    heading: str
    code: str
    east_asian: str
    complex: str
    # Office keeps a language for each of its three kinds of script.
    latin_lang: str
    east_asian_lang: str
    complex_lang: str
    right_to_left: bool


def fonts(document: Document) -> Fonts:
    """The theme's fonts where it names any, and the usual ones for the document's language."""
    theme, lang = document.theme, document.lang.replace("_", "-")
    language = lang.partition("-")[0].lower()
    east_asian = {"ja": "ja-JP", "ko": "ko-KR"}.get(language, "zh-CN")
    if re.match(r"(?i)(zh|yue)(?!-hans)\b.*-(hant|tw|hk|mo)\b", lang):
        east_asian = "zh-TW"
    is_east_asian, is_complex = language in ("zh", "yue", "ja", "ko"), language in _COMPLEX or is_rtl(lang)
    # A font named for a Chinese or Arabic document is meant for that script; one for English is not.
    return Fonts(
        body=theme.font or LATIN,
        heading=theme.heading_font or theme.font or LATIN,
        code=theme.code_font or MONO,
        east_asian=theme.font if theme.font and is_east_asian else script_font(east_asian),
        complex=theme.font if theme.font and is_complex else script_font(language),
        latin_lang="en-US" if is_east_asian or is_complex or lang == "en" else lang,
        east_asian_lang=east_asian,
        complex_lang=lang if is_complex else "ar-SA",
        right_to_left=is_rtl(lang),
    )


def script_font(lang: str) -> str:
    """The usual font for a language that is not written in Latin letters. Arial has Arabic and Hebrew."""
    return _EAST_ASIAN.get(lang) or _COMPLEX.get(lang.partition("-")[0], "Arial")
