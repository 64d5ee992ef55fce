"""Runs of text into inlines. Office cuts a sentence wherever it was edited, so like runs are joined."""

from itertools import groupby
from operator import itemgetter
from typing import Literal

from pipeline.document.flow import joined, trimmed
from pipeline.document.text import plain
from pipeline.document.tree import Code, Inline, Inlines, Link, PageLink, Style, Styled

Look = tuple[Style | Literal["code"], ...]  # outermost first
Run = tuple[str, Look, Inline]  # the first is an address, `#place`, or empty


def inlines_of(runs: list[Run]) -> Inlines:
    result: list[Inline] = []
    for address, linked in groupby(runs, itemgetter(0)):
        children = _styled(list(linked), 0)
        if not address or not trimmed(children):
            result += children
        else:
            result.append(PageLink(address, children) if address[0] == "#" else Link(address, children))
    return trimmed(joined(result))


def _styled(runs: list[Run], depth: int) -> Inlines:
    result: list[Inline] = []
    for look, group in groupby(runs, lambda run: run[1][depth : depth + 1]):
        if not look:
            result += map(itemgetter(2), group)
        elif not (inner := trimmed(children := _styled(list(group), depth + 1))):
            result += children
        else:
            text, style = plain(children), look[0]
            made = Code(plain(inner)) if style == "code" else Styled(style, inner)
            result += (" " * text.startswith(" "), made, " " * text.endswith(" "))
    return joined(result)


def unbolded(inlines: Inlines) -> Inlines:
    """For headings and headers, which every theme sets in its own weight."""
    return joined(
        child
        for inline in inlines
        for child in (
            inline.children if isinstance(inline, Styled) and inline.style == "strong" else (inline,)
        )
    )
