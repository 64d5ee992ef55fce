"""Text as Typst expressions. All that a user wrote ends up inside a string literal, and nowhere else."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

# What may not be split at a line's end: so no white space, and no script that breaks between its letters.
_JOINED = r"[^ \t\n\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef\U0001f000-\U0003ffff]"
_LETTER = r"[0-9A-Za-z\xc0-\u024f\u0370-\u052f]"
_HYPHENATED = re.compile(f"{_LETTER}-{_LETTER}")
_PART = re.compile(r".+?(?:[/_.,:;=&?]+|$)")
_EMOJI = re.compile(r"([#*0-9]\ufe0f\u20e3|(?<!\u200d)[\xa9-\u3299]\ufe0f(?!\u200d))")
_LONGEST_COMPOUND = 48

WORD = re.compile(f"{_JOINED}+")


def string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def joined(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else "{" + ";".join(parts) + "}" if parts else "[]"


def array(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}," for item in items) + ")"


def labelled(element: str, name: str) -> str:
    return f"[#{element}#label({string(name)})]"


def colour(digits: str) -> str:
    return f'rgb("{digits}")'


def points(length: float) -> str:
    return f"{length:.2f}pt"


def words(text: str, longest: int, *, compounds: bool = True) -> list[str]:
    """Text that stays in its column and extracts as it was typed.

    Typst never breaks inside a word, so one of more than `longest` characters becomes a row of boxes;
    a zero-width space would do, but readers copy it. They also drop a hyphen that ends a line, so with
    `compounds` a hyphenated word is one box.
    """
    if "\ufe0f" in text:
        # The selector asks for the picture, though the text face may have the character too.
        pieces = _EMOJI.split(text)
        return [
            part
            for index, piece in enumerate(pieces)
            for part in ([f"pictured({string(piece)})"] if index % 2 else _words(piece, longest, compounds))
        ]
    return _words(text, longest, compounds)


def _words(text: str, longest: int, compounds: bool) -> list[str]:
    compounds = compounds and "-" in text
    if len(text) <= longest and not compounds:
        return [string(text)]
    parts, position = [], 0
    for found in _awkward(longest, compounds).finditer(text):
        word = found[0]
        if len(word) > longest:
            boxes = list(_pieces(word, min(longest, 24)))
        elif len(word) <= _LONGEST_COMPOUND and _HYPHENATED.search(word):
            boxes = [word]
        else:
            continue
        if found.start() > position:
            parts.append(string(text[position : found.start()]))
        parts += [f"box({string(box)})" for box in boxes]
        position = found.end()
    if position < len(text):
        parts.append(string(text[position:]))
    return parts


@cache
def _awkward(longest: int, compounds: bool) -> re.Pattern[str]:
    compound = f"|{_JOINED}*-{_JOINED}+" if compounds else ""
    return re.compile(f"(?<!{_JOINED})(?:{_JOINED}{{{longest + 1},}}{compound})")


def _pieces(word: str, size: int) -> Iterator[str]:
    """Cut after punctuation where there is some."""
    for part in _PART.findall(word):
        for start in range(0, len(part), size):
            yield part[start : start + size]
