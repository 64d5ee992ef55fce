"""Where lines of text break, and so how much room a paragraph takes."""

import re
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from pipeline.render.fonts import text_width
from pipeline.render.pptx.model import Format, Run, Runs

LEADING = 1.2  # PowerPoint's single spacing, whatever the font

_SAFETY = 1.015
# Where one of these is missing, a font with the same widths stands in; for any other, it may be a wider one.
_NO_WIDER_THAN_ARIAL = re.compile(
    r"(?i)(arial|helvetica|calibri|carlito|liberation s[ae]\w+|times new roman)$"
)
_WIDE = re.compile(r"(?i)(verdana|dejavu|montserrat|courier|lucida|bookman|.*(black|mono|wide|extended))")
_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_CLOSERS = "、。，．：；！？）》」』】”’,.;:!?)"
_OPENERS = "（《「『【“‘"
# What a line cannot be broken within, and the spaces after it.
_WORD = re.compile(f"\n|(?:[{_OPENERS}]*[{_CJK}][{_CLOSERS}]*|[^ \n{_CJK}]+) *| +")
_WIDE_LETTER = re.compile(f"[{_CJK}]")
_SCRIPT_GAP = 0.25  # ems, which LibreOffice puts between ideographs and other letters
_TALL = re.compile("[\u0590-\u1cff\u2600-\U0003ffff]")
_BREAKABLE = re.compile(f"[ \n{_CJK}]")


def breadth(typeface: str) -> float:
    """How much wider than Arial to take a font to be; we have only its name."""
    return 1 if _NO_WIDER_THAN_ARIAL.match(typeface) else 1.3 if _WIDE.match(typeface) else 1.17


@lru_cache(maxsize=2048)
def ems(runs: Runs, bold: bool = False) -> float:
    """The width on one line, in multiples of the font size."""
    if any(not run.text.isascii() and _WIDE_LETTER.search(run.text) for run in runs):
        return sum([length + space for _, length, space, _ in _words(runs, bold)])
    return sum(
        [
            text_width(run.text, 1, bold=bold or "strong" in run.styles, mono="code" in run.styles)
            for run in runs
        ]
    )


def longest_word(runs: Runs, bold: bool) -> float:
    return max((width for _, width, _, _ in _words(runs, bold)), default=0)


def room(width: float, look: Format) -> float:
    """The ems that fit on a line."""
    capitals = 1.3 if look.capitals else 1
    taken = look.margin + max(look.indent, 0)
    return max((width - taken) / (look.size * look.breadth * capitals * _SAFETY), 2)


def line_starts(runs: Runs, width: float, look: Format) -> list[int]:
    """The offset in the text at which each line begins."""
    limit = room(width, look)
    starts = [0]
    if ems(runs, look.bold) <= limit and not any(run.text == "\n" for run in runs):
        return starts
    used = 0.0
    for offset, length, space, letters in _words(runs, look.bold):
        if not letters:
            starts.append(offset + 1)
            used = 0
            continue
        if used and used + length > limit:
            starts.append(offset)
            used = 0
        if length > limit:
            # A word longer than the line is cut wherever the line ends, up to a letter short of it.
            lines, length = divmod(length, limit - 1)
            step = letters / (lines + length / (limit - 1))
            starts += [offset + int(step * line) for line in range(1, int(lines) + 1)]
        used += length + space
    return starts


def line_height(runs: Runs, look: Format) -> float:
    return look.size * LEADING * look.spacing * max([run.lines for run in runs], default=1)


def height(runs: Runs, width: float, look: Format) -> float:
    return len(line_starts(runs, width, look)) * line_height(runs, look)


def in_cell(runs: Runs, look: Format) -> Format:
    """In a table, LibreOffice spaces lines as their font asks, and fonts for other scripts ask for more."""
    tall = any(not run.text.isascii() and _TALL.search(run.text) for run in runs)
    return replace(look, spacing=1.22) if tall else look


def divide(runs: Runs, width: float, look: Format, most: float) -> list[Runs]:
    """Cut text between lines into even parts, none taller than `most`."""
    starts = line_starts(runs, width, look)
    each = max(int(most / line_height(runs, look)), 1)
    parts = -(-len(starts) // each)
    return cut(runs, [starts[len(starts) * part // parts] for part in range(1, parts)])


def cut(runs: Runs, offsets: list[int]) -> list[Runs]:
    """Split at rising offsets of the text. An equation, or a mark with a note, is kept whole."""
    parts: list[list[Run]] = [[]]
    waiting = offsets[::-1]
    position = 0
    for run in runs:
        end = position + len(run.text)
        inside = []
        while waiting and waiting[-1] < end:
            inside.append(max(waiting.pop() - position, 0))
        if run.omml or run.note:
            inside = [0] if inside else []
        for index, (start, stop) in enumerate(pairwise([0, *inside, len(run.text)])):
            if index:
                parts.append([])
            if start < stop:
                parts[-1].append(replace(run, text=run.text[start:stop]) if inside else run)
        position = end
    return [tuple(part[:-1] if part[-1].text == "\n" else part) for part in parts if part] or [()]


@lru_cache(maxsize=2048)
def _words(runs: Runs, bold: bool) -> list[tuple[int, float, float, int]]:
    """Each word's offset, its width, the width of the space after it, and its length: 0 for a break."""
    found: list[tuple[int, float, float, int]] = []
    offset, joined, was_wide = 0, False, None
    for run in runs:
        strong, mono = bold or "strong" in run.styles, "code" in run.styles
        for word in _WORD.findall(run.text):
            length, space, wide = _word(word, strong, mono)
            if was_wide is not None and wide != was_wide:
                length += _SCRIPT_GAP
            was_wide = wide
            if word == "\n":
                found.append((offset, 0, 0, 0))
            elif joined and not _BREAKABLE.match(word):
                start, before, _, letters = found[-1]
                found[-1] = (start, before + length, space, letters + len(word))
            else:
                found.append((offset, length, space, len(word)))
            offset += len(word)
            joined = False
        joined = bool(run.text) and not _BREAKABLE.match(run.text[-1])
    return found


@lru_cache(maxsize=65536)
def _word(word: str, bold: bool, mono: bool) -> tuple[float, float, bool]:
    letters = word.rstrip(" ")
    space = text_width(word[len(letters) :], 1, bold=bold, mono=mono)
    return text_width(letters, 1, bold=bold, mono=mono), space, bool(_WIDE_LETTER.search(word))
