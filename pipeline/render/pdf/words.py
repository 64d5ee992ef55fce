"""Running text that stays in its column, and that is copied from the PDF as it was typed.

Typst never breaks inside a word, so one wider than the column becomes a row of boxes; a zero-width space
would do, but it is copied with the text. Readers drop a hyphen that ends a line, so a compound is one box,
or breaks before its hyphens. An address is boxed too, or Typst would break it between a letter and a digit.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator

from pipeline.render.pdf.syntax import string

# Patterns with wide ranges take milliseconds to compile, so these wait for text that needs them.
_BREAKING = (  # Thai and its neighbours, CJK and emoji: a line may end after any of their letters
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef\U0001f000-\U0001faff"
    "\U00020000-\U0003ffff"
)
# The selector asks for an emoji's picture, though the text face may have the character too.
_EMOJI = r"[#*0-9]\ufe0f\u20e3|(?<!\u200d)[\xa9-\u3299]\ufe0f(?!\u200d)"
_WIDE = ("“", "”", "……", "——")  # full width in Chinese
_HYPHENATED = re.compile(r"\w-+\w")
_PART = re.compile(r".+?(?:[/_.,:;=&?]+|(?=[-%#+])|$)")
# No line may start with one of these, even after a space, so a long row of them (a dot leader) cannot wrap.
_CLOSERS = re.compile(r"([.,:;!?)\]}/。，、！？）」…][ .,:;!?)\]}/。，、！？）」…]{11,})")
_LONGEST_COMPOUND = 40  # characters; keeping a longer one whole would leave too large a gap
_LONGEST_PIECE = 24
WIDEST_LETTER = 1.1  # ems


def split(text: str) -> list[str]:
    """Words at the even places, and what a line may break at between them."""
    return re.split("( +)" if text.isascii() else f"([ {_BREAKING}]+)", text)


def words(
    text: str, ems: float, width: Callable[[str], float], *, compounds: bool, chinese: bool
) -> list[str]:
    """Typst expressions for text in a column `ems` wide."""
    if "\ufe0f" not in text and not chinese:
        return _words(text, ems, width, compounds)
    parts = []
    for index, piece in enumerate(
        re.split(f"({_EMOJI}|{'|'.join(_WIDE)})" if chinese else f"({_EMOJI})", text)
    ):
        if index % 2:
            parts.append(f"{'wide' if piece in _WIDE else 'pictured'}({string(piece)})")
        else:
            parts += _words(piece, ems, width, compounds)
    return parts


def _words(text: str, ems: float, width: Callable[[str], float], compounds: bool) -> list[str]:
    compounds = compounds and ("-" in text or "://" in text)
    safe = ems / WIDEST_LETTER
    if len(text) > safe and _CLOSERS.search(text):
        pieces = _CLOSERS.split(text)
        runs = [
            _closers(piece) if n % 2 else _words(piece, ems, width, compounds)
            for n, piece in enumerate(pieces)
        ]
        return [part for run in runs for part in run]
    if not compounds and (len(text) <= safe or max(map(len, text.split(" "))) <= safe):
        return [string(text)] if text else []
    parts, loose = [], []
    for index, word in enumerate(split(text)):
        boxes: list[str] = []
        if index % 2 == 0:
            if len(word) > safe and width(word) > ems + 0.01:
                boxes = list(_pieces(word, int(safe)))
            elif compounds and ("://" in word or ("-" in word and _HYPHENATED.search(word))):
                boxes = [word] if len(word) <= _LONGEST_COMPOUND else list(_pieces(word, int(safe)))
        if not boxes:
            loose.append(word)
            continue
        if any(loose):
            parts.append(string("".join(loose)))
        parts += [f"box({string(box)})" for box in boxes]
        loose = []
    return [*parts, string("".join(loose))] if any(loose) else parts


def _closers(text: str) -> list[str]:
    return [
        string(piece) if piece[0] == " " else f"box({string(piece)})"
        for piece in re.findall(" +|[^ ]{1,4}", text)
    ]


def _pieces(word: str, longest: int) -> Iterator[str]:
    """Cut at punctuation where there is some, and never between a letter and its accent."""
    usual = max(1, min(longest, _LONGEST_PIECE))
    parts = [""]
    for part in _PART.findall(word):
        # Short parts share a box, since each box of a link is a link of its own in the file.
        if len(parts[-1]) + len(part) <= usual:
            parts[-1] += part
        else:
            parts.append(part)
    for part in parts:
        size = len(part) if len(part) <= longest else usual
        start = 0
        while start < len(part):
            end = start + size
            while end < len(part) and unicodedata.category(part[end]).startswith("M"):
                end += 1
            yield part[start:end]
            start = end
