"""Text as the terms that it is matched by."""

import re
from functools import lru_cache
from unicodedata import normalize

from Stemmer import Stemmer  # type: ignore[import-not-found]

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no space marks where a word ends and its suffix starts.
_UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
# To `re`, the vowel signs of Indic scripts are not letters.
_LETTERS = r"(?:[^\W_]+|[\u0900-\u0963\u0966-\u0dff]+)+"
# `1,200`, `3.11`, `c++` and `c#` are each one word.
_TAIL = r"(?:(?<=\d)(?:,\d{3}(?!\d)|\.\d+)+|(?<=\b[a-z])(?:\+\+|#)(?!\w))?"
_WORD = re.compile(_LETTERS + _TAIL)
_ASCII_WORD = re.compile(f"[a-z0-9]+{_TAIL}", re.ASCII)
_RUN = re.compile(f"([{_UNSPACED}]+)")
# Accents, Hebrew and Arabic vowel points, and what is invisible within a word.
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u00ad\u200c\u200d\u2060]")
_POSSESSIVE = re.compile(r"['’]s\b")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", ",": ""})
_ACRONYMS = re.compile("[b-df-hj-np-tv-xz]{2,}[b-df-hj-np-rtuv-xz]s")  # LLMs and GPUs, which a stemmer leaves
_LONGEST = 64

COMMON = frozenset(
    "a about after all also an and any are as at be been before being both but by can could did do does "  # noqa: SIM905
    "during each for from had has have he her his how if in into is it its may more must of on one only or "
    "other our out over s she should so some such than that the their them then there these they this those "
    "to up was we were what when where which while who why will with would you your".split()
)


def terms(text: str) -> list[str]:
    """Stems, figures and, where no spaces part the words, overlapping pairs of characters; in order."""
    if text.isascii():
        return list(map(_stem, _ASCII_WORD.findall(_POSSESSIVE.sub("", text.lower()))))
    found: list[str] = []
    for index, part in enumerate(_RUN.split(_POSSESSIVE.sub("", _folded(text)))):
        if index % 2:
            found += map(str.__add__, part, part[1:]) if len(part) > 1 else part
        else:
            found += map(_stem, (_ASCII_WORD if part.isascii() else _WORD).findall(part))
    return found


def characters(text: str) -> str:
    """Those that `terms` gives only in pairs. One alone is often a word."""
    return "" if text.isascii() else "".join(run for run in _RUN.findall(_folded(text)) if len(run) > 1)


@lru_cache(maxsize=1)
def _folded(text: str) -> str:
    return normalize("NFC", _MARKS.sub("", normalize("NFKD", text).casefold()))


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    word = word[:_LONGEST].translate(_PLAIN_LETTERS)
    if word in COMMON or not word.isalpha():
        return word
    if _ACRONYMS.fullmatch(word):
        return word[:-1]
    # A stemmer has state, so threads cannot share one.
    stem: str = Stemmer("russian" if "а" <= word[0] <= "я" else "english", 0).stemWord(word)
    # `cans` and `wills` must not become words that a query leaves out.
    return word if stem in COMMON else stem
