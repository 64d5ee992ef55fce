"""Tables, in type small enough for all their columns to fit the paper."""

import re
from collections.abc import Callable

from pipeline.document.tree import Inlines, Row, Table
from pipeline.render.html.markup import direction

_TAGS = re.compile(r"<[^>]*>")
_WORDS = re.compile(r"[^\s\u2e80-\ua4cf\uac00-\ud7af-]+")  # a line may break at any CJK letter
_LONG_WORD = 24  # a longer one, such as an address, is broken so that it does not squeeze the others
_PADDING = 3  # of a cell, in characters
# How many characters fit across A4 at each size of type. Past the last, words are broken.
_FITS = ((72, ""), (100, "dense"))


def table_html(table: Table, caption: str, inlines: Callable[[Inlines], str], rtl: bool) -> str:
    widths = [2] * len(table.aligns)

    def row(cells: Row, tag: str = "td", scope: str = "") -> str:
        parts = []
        for index, cell in enumerate(cells):
            html = inlines(cell)
            classes: str = table.aligns[index]
            if len(html) > widths[index]:
                longest = max(map(len, _WORDS.findall(_TAGS.sub("", html))), default=0)
                widths[index] = max(widths[index], min(longest, _LONG_WORD))
                if longest > _LONG_WORD:
                    classes = f"{classes} long".lstrip()
            attributes = f'{scope} class="{classes}"' if classes else scope
            parts.append(f"<{tag}{attributes}{direction(html, rtl)}>{html}</{tag}>\n")
        return f"<tr>{''.join(parts)}</tr>\n"

    head = "<thead>" + row(table.head, "th", ' scope="col"') + "</thead>" if table.head else ""
    body = f"<tbody>{''.join(map(row, table.rows))}</tbody>"
    foot = f"<tfoot>{row(table.foot)}</tfoot>" if table.foot else ""
    needed = sum(widths) + _PADDING * len(widths)
    fit = next((f" {name}".rstrip() for room, name in _FITS if needed <= room), " dense packed")
    # One that may scroll sideways must be within reach of the keyboard.
    focus = ' tabindex="0"' if fit else ""
    caption = f"<caption>{caption}</caption>\n" if caption else ""
    element = f"<table{direction(head or body, rtl)}>{caption}{head}{body}{foot}</table>"
    return f'<div class="table{fit}"{focus}>{element}</div>\n'
