"""Lines as headings, paragraphs and lists, judged by how the whole document is set."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from pipeline.diagnostics import Place
from pipeline.document import urls
from pipeline.document.flow import is_unspaced, joined
from pipeline.document.text import plain
from pipeline.document.tree import (
    Block,
    Heading,
    Inline,
    Inlines,
    Item,
    LineBreak,
    Link,
    List,
    Paragraph,
    Styled,
)
from pipeline.ingest.pdf.grids import aligned
from pipeline.ingest.pdf.lines import ELLIPSIS, MARKER, NARROWEST_COLUMN, Line, Part, are_rows, body_size
from pipeline.ingest.pdf.native import WebLink

_USUAL_PITCH, _WIDEST_PITCH = 1.4, 2.6  # ems
_NEIGHBOURS = 8  # lines either way that show where the right margin is
_LONGEST_HEADING = 160
_ENDED = re.compile(r"""[.!?:;。！？：；]["')’”」）]?[⁰¹²³⁴-⁹]*$""")
_BROKEN = re.compile(r"\b([^\W\d_]+)-\n([^\W\d_]+)")
_AFTER_DASH = re.compile(r"\n(?<=\w[-‐–—]\n)")
_PARTICULAR = re.compile(r"[A-Z][\w ]{0,24}: \S")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_PREFIXES = ("self", "well", "non", "half", "long", "short", "high", "low", "third", "cross")

_Group = list[Line]


class Prose:
    def __init__(self, pages: list[list[Part]], at: Place) -> None:
        self._at, self._body = at, body_size(pages)
        lines = [part for parts in pages for part in parts if isinstance(part, Line)]
        steps: dict[float, Counter[float]] = defaultdict(Counter)
        for index, (line, following) in enumerate(pairwise(lines)):
            line.full = _is_full(line, following, lines[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS])
            step = round((following.top - line.top) / line.size, 1)
            if line.full and 0 < step < _WIDEST_PITCH and not _ENDED.search(line.text):
                steps[line.size][step] += 1
        self._pitches = {size: counts.most_common(1)[0][0] for size, counts in steps.items()}
        if lines and lines[0].size > self._body * 1.5:  # a title, which liteparse misses unless it is bold
            lines[0].heading = True
        styles = {(line.size, line.bold) for line in lines if line.heading}
        for line in lines:
            line.heading |= line.size > self._body * 1.1 and (line.size, line.bold) in styles
            line.heading &= any(map(str.isalpha, line.text))
        self._ranks = sorted({round(size) for size, _ in styles}, reverse=True)
        self._words = set(_WORD.findall(_BROKEN.sub(" ", "\n".join(line.text for line in lines)).lower()))
        for before, after in pairwise(pages):
            if before and after and isinstance(before[-1], Line) and isinstance(after[0], Line):
                self._rejoin(before[-1], after[0])

    def _rejoin(self, last: Line, first: Line) -> None:
        """A word that is broken over two pages goes on the first, where a search can find it."""
        piece, _, rest = first.cells[0].partition(" ")
        if rest and piece[:1].islower() and _BROKEN.search(broken := f"{last.cells[-1]}\n{piece}"):
            last.cells[-1], first.cells[0] = self._unbroken(broken), rest

    def blocks(self, lines: list[Line]) -> Iterator[Block]:
        groups: list[_Group] = []
        for line in lines:
            if groups and self._continues(groups[-1], line):
                groups[-1].append(line)
            else:
                groups.append([line])
        for listed, each in groupby(groups, lambda group: _item_marker(group) is not None):
            run = list(each)
            yield from self._lists(run) if listed else map(self._block, run)

    def _continues(self, group: _Group, line: Line) -> bool:
        last = group[-1]
        if are_rows(last, line) and not MARKER.match(line.text):
            return True
        ended, in_item = _ENDED.search(last.text), MARKER.match(group[0].text)
        # In the middle of a sentence more is forgiven: a line's size is only that of its first letter.
        slack = 3 if last.full and not ended and not line.heading else 1
        size = max(last.size, line.size)
        if last.heading != line.heading or abs(last.size - line.size) > 0.08 * slack * size:
            return False
        if MARKER.match(line.text) and (in_item or ended or not last.full):
            return False
        step = (line.top - last.top) / size
        if step < -1:  # into the next column
            return last.full and not ended
        if step > (1.05 + 0.15 * slack) * self._pitches.get(
            size, self._pitches.get(self._body, _USUAL_PITCH)
        ):
            return False
        if line.heading:
            return line.left < last.right and last.left < line.right and not re.match(r"\d+\.\d", line.text)
        if last.full:
            indented = line.left - last.left > 0.8 * line.size and not (in_item and len(group) == 1)
            return not (indented and ended)
        if in_item:
            return line.left > group[0].left + line.size / 2
        return not (ended and (line.full or any(it.full for it in group)))

    def _block(self, group: _Group) -> Block:
        first = group[0]
        if table := aligned(group, self._at):
            return table
        inlines = self._inlines(_by_column(group))
        if first.heading and len(text := plain(inlines)) <= _LONGEST_HEADING and _is_one_title(group):
            level = min(6, 1 + sum(size > round(first.size) for size in self._ranks))
            return Heading(level, joined((text.replace(" ", "\n") if group[1:] else text,)), at=self._at)
        return Paragraph((Styled("strong", inlines),) if first.heading and first.bold else inlines, self._at)

    def _lists(self, groups: list[_Group]) -> Iterator[List]:
        """An item holds those after it that are indented further."""
        items: list[Item] = []
        start, index = None, 0
        while index < len(groups):
            group, end = groups[index], index + 1
            while (
                end < len(groups)
                and 0.5 < (groups[end][0].left - group[0].left) / group[0].size < NARROWEST_COLUMN
            ):
                end += 1
            marker = _item_marker(group)
            number = int(marker["number"]) if marker and marker["number"] else None
            if items and number != (None if start is None else start + len(items)):
                yield List(tuple(items), start)
                items = []
            start = start if items else number
            text = Paragraph(self._inlines(group, marker.end() if marker else 0), self._at)
            items.append(Item((text, *self._lists(groups[index + 1 : end]))))
            index = end
        if items:
            yield List(tuple(items), start)

    def _inlines(self, group: _Group, skip: int = 0) -> Inlines:
        pieces: list[Inline] = []
        for line in group:
            pieces += (line.text[skip:], "\n" if line.full else LineBreak())
            skip = 0
        runs = groupby(pieces[:-1], lambda piece: isinstance(piece, str))
        inlines = joined(
            self._unbroken("".join(map(str, run))) if is_text else LineBreak() for is_text, run in runs
        )
        for line in group:
            for link in line.links:
                inlines = _linked(inlines, line, link)
        return inlines

    def _unbroken(self, text: str) -> str:
        """A hyphen that ends a line goes, unless the document shows it to belong to the word."""

        def mend(found: re.Match[str]) -> str:
            first, second = found[1].lower(), found[2].lower()
            compound = (
                first in _PREFIXES or f"{first}-{second}" in self._words or {first, second} <= self._words
            )
            keep = first + second not in self._words and (compound or found[2][0].isupper())
            return found[1] + "-" * keep + found[2]

        return _AFTER_DASH.sub("", _BROKEN.sub(mend, text) if "-\n" in text else text)


def _linked(inlines: Inlines, line: Line, link: WebLink) -> Inlines:
    """The words before a link on its line tell it from the same words elsewhere."""
    starts = [found.start() for found in re.finditer(re.escape(link.text), line.text)]
    if not link.text or not starts or not urls.safe(link.url):
        return inlines
    expected = len(line.text) * (link.box[0] - line.left) / max(1, line.right - line.left)
    before = line.text[: min(starts, key=lambda start: abs(start - expected))]
    after = line.text[len(before) + len(link.text) :].rstrip("-")
    # A marker or an earlier link may have taken some of them.
    for lead, tail in ((before, after), ("", after), (before, ""), ("", "")):
        for index, text in enumerate(inlines):
            if isinstance(text, str) and (found := text.find(lead + link.text + tail)) >= 0:
                start = found + len(lead)
                parts = (text[:start], Link(link.url, (link.text,)), text[start + len(link.text) :])
                return joined((*inlines[:index], *parts, *inlines[index + 1 :]))
    return inlines


def _is_full(line: Line, following: Line, around: list[Line]) -> bool:
    if ELLIPSIS in line.text or (_PARTICULAR.match(line.text) and _PARTICULAR.match(following.text)):
        return False
    if line.cells[1:] or line.right - line.left < NARROWEST_COLUMN * line.size:
        return False
    column = (
        it.right for it in around if abs(it.left - line.left) < 4 * line.size and it.heading == line.heading
    )
    text = following.text
    word = 2 if is_unspaced(text[0]) else len(text.partition(" ")[0]) + 2
    return max(column) - line.right < 1.2 * word * (following.right - following.left) / len(text)


def _by_column(group: _Group) -> _Group:
    """Two short lists side by side, whose lines alternate, are read one after the other."""
    edge = max(line.right for line in group if line.left < group[0].right or line is group[0])
    return group if any(line.full for line in group) else sorted(group, key=lambda line: line.left > edge)


def _is_one_title(group: _Group) -> bool:
    """Several short lines in bold are an address or a list of particulars."""
    if ELLIPSIS in group[-1].text:
        return False
    return len(group) < 3 or (all(line.full for line in group[:-1]) and ":" not in group[-1].text)


def _item_marker(group: _Group) -> re.Match[str] | None:
    marker = None if group[0].heading else MARKER.match(group[0].text)
    return marker if marker and marker.lastgroup and marker.end() < len(group[0].text) else None
