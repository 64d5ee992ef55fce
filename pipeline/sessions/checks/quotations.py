"""Finding quotations, and the words of a text as quotations and forbidden words are sought in them."""

import re

from pipeline.sessions.figures import as_seen

_PAIRS = ("“”", "„“", "„”", "””", "«»", "»«", "‹›", "「」", "『』", "〝〞", "＂＂", "❝❞", "‚‘")
_QUOTED = re.compile(
    "|".join(
        [
            *(f"{pair[0]}([^{pair}]+){pair[1]}" for pair in _PAIRS),
            r'(?<![0-9A-Za-z])["“]([^\s"“”][^"“”]*)["”]',  # not inches
            r"(?<![0-9A-Za-z.,!?)])['‘](?![\s']|\d\d\b|000)"
            r"((?:[^'‘’]|(?<=\w)['’](?=[A-Za-z]))+)(?<!\s)['’](?![0-9A-Za-z])",
        ]
    )
)
_LEFT_OUT = re.compile(r"…+|\. ?\. ?\.|\[[^\[\]]{0,40}\]")
_NEGATION = re.compile(r"(?: \w+){0,2} (?:not|no|never|cannot|t|[不没沒未无無非])(?: \w+){0,2} ")
_WORD = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af](?<=\w)|\d+(?:\.\d+)?|[^\W\d_\u2e80-\u9fff\uac00-\ud7af]+")


def quoted_spans(text: str) -> list[tuple[int, int]]:
    """Where the words within each pair of quotation marks start and end."""
    return [found.span(found.lastindex or 0) for found in _QUOTED.finditer(text)]


def wording_of(text: str) -> str:
    """Without case and punctuation, and with a space on each side of every word."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", as_seen(text).casefold())
    return f" {' '.join(_WORD.findall(text))} "


def occurs(quotation: str, wording: str) -> bool:
    """An ellipsis or an insertion in brackets may stand for anything but a short denial."""
    at = 0
    for part in map(wording_of, _LEFT_OUT.split(re.sub(r"\[(\w)\]", r"\1", quotation))):
        if part.strip():
            found = wording.find(part, at)
            while at and found >= 0 and _NEGATION.fullmatch(wording, at, found + 1):
                found = wording.find(part, found + 1)
            if found < 0:
                return False
            at = found + len(part) - 1
    return True
