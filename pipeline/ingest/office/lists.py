"""Office has no lists, only paragraphs with a depth and a label. This nests them, and words the labels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from pipeline.document.flow import joined
from pipeline.document.markup import MOST_LEVELS
from pipeline.document.tree import Block, Blocks, Item, List, Paragraph

_PLAIN_NUMBER = re.compile(r"([0-9]{1,9})[.)]?")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_CHINESE = "〇一二三四五六七八九"
_SEQUENCES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "ganada": "가나다라마바사아자차카타파하",
}


@dataclass(slots=True)
class Entry:
    depth: int  # in any unit: a greater one nests
    label: str | None  # empty for a bullet; None for more of the item before
    blocks: list[Block]


@dataclass(slots=True)
class _Open:
    depth: int
    start: int | None
    items: list[list[Block]] = field(default_factory=list)


def nested(pieces: Iterable[Block | Entry]) -> Blocks:
    """The tree's lists count only 1, 2, 3, so any other label, such as `(b)` or `4.2`, is kept as text."""
    result: list[Block] = []
    stack: list[_Open] = []

    def inner() -> list[Block]:
        return stack[-1].items[-1] if stack else result

    def close() -> None:
        done = stack.pop()
        tight = all(sum(not isinstance(block, List) for block in item) < 2 for item in done.items)
        inner().append(List(tuple(Item(tuple(item)) for item in done.items), done.start, tight))

    for piece in pieces:
        while stack and (not isinstance(piece, Entry) or stack[-1].depth > piece.depth):
            if isinstance(piece, Entry) and (len(stack) == 1 or stack[-2].depth < piece.depth):
                stack[-1].depth = piece.depth  # the list began further in than it goes on
            else:
                close()
        if not isinstance(piece, Entry):
            result.append(piece)
            continue
        if piece.label is None:
            inner().extend(piece.blocks)
            continue
        count = int(found[1]) if (found := _PLAIN_NUMBER.fullmatch(piece.label)) else None
        is_worded = count is None and bool(piece.label)
        blocks = labelled(piece.label, piece.blocks) if is_worded else piece.blocks
        if stack and (stack[-1].depth == piece.depth or len(stack) >= MOST_LEVELS):
            last = stack[-1]
            if count == (None if last.start is None else last.start + len(last.items)):
                last.items.append(blocks)
                continue
            close()
        if is_worded and not stack:  # a clause needs no bullet beside its number
            result += blocks
        else:
            stack.append(_Open(piece.depth, count, [blocks]))
    while stack:
        close()
    return tuple(result)


def labelled(label: str, blocks: list[Block]) -> list[Block]:
    if blocks and isinstance(first := blocks[0], Paragraph):
        return [Paragraph(joined((f"{label} ", *first.children)), first.at), *blocks[1:]]
    return [Paragraph((label,)), *blocks]


def numeral(value: int, form: str) -> str:
    """`form` is one of Word's names. Those not known here count in digits."""
    if form == "none":
        return ""
    if not 0 < value < 4000:
        return str(value)
    if form in ("upperLetter", "upperRoman"):
        return numeral(value, form.replace("upper", "lower")).upper()
    if form == "lowerLetter":
        return chr(ord("a") + (value - 1) % 26) * ((value - 1) // 26 + 1)
    if form == "lowerRoman":
        text = ""
        for letters, worth in _ROMAN.items():
            times, value = divmod(value, worth)
            text += letters * times
        return text
    if form.startswith(("chineseCounting", "japaneseCounting", "taiwaneseCounting")) and value < 100:
        tens, ones = divmod(value, 10)
        return _CHINESE[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE[ones] * (ones > 0)
    if value <= len(sequence := _SEQUENCES.get(form, "")):
        return sequence[value - 1]
    return f"{value:02}" if form == "decimalZero" else str(value)
