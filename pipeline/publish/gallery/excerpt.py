"""The start of a Markdown output as elements and text, so that the page need parse no markup."""

import re
from typing import Any

from pyromark import Options, events

from pipeline.publish.gallery.state import Excerpt

_TEXT_LIMIT, _PICTURE_LIMIT, _DEPTH_LIMIT = 60_000, 300_000, 40
_OPTIONS = (
    Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
)
_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "Item": "li",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "del",
}
_ANCHOR = re.compile(r'<a id="([^"]+)">')

Node = list[Any]


def excerpt(text: str) -> Excerpt:
    body, first, pictures = text.partition("\n[picture--1]: data:")
    whole = len(body) <= _TEXT_LIMIT
    if not whole:
        start = body[:_TEXT_LIMIT]
        body = start.rpartition("\n\n")[0] or start
    # Pictures are defined at the end of the file. Those that do not fit show their description.
    room, definitions = _PICTURE_LIMIT, []
    for line in (first + pictures).splitlines()[1:]:
        label = line.partition(":")[0]
        if label.startswith("[picture--") and label in body:
            fits = len(line) <= room
            room -= len(line) * fits
            definitions.append(line if fits else f"{label}: #")
    return Excerpt(nodes=_tree("\n\n".join([body, *definitions])), whole=whole)


def _tree(text: str) -> list[Any]:
    top: Node = []
    opened = [top]
    alignments: tuple[str, ...] = ()
    heading = False
    for event in events(text, options=_OPTIONS):
        kind, value = _named(event)
        if kind == "Start":
            name, detail = _named(value)
            alignments = detail if name == "Table" else alignments
            heading = name == "TableHead" or (heading and name != "TableRow")
            if name == "TableCell":
                node = ["th" if heading else "td", {"class": alignments[len(opened[-1]) - 2].lower()}]
            else:
                node = _element(name, detail)
            if len(opened) < _DEPTH_LIMIT:
                opened[-1].append(node)
            opened.append(node)
        elif kind == "End":
            opened.pop()
        elif leaf := _leaf(kind, value):
            opened[-1].append(leaf)
    return top


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _element(name: str, detail: Any) -> Node:
    match name:
        case "Heading":
            return [detail["level"].lower(), {}]
        case "List":
            return ["ul", {}] if detail is None else ["ol", {"start": detail}]
        case "Link" if re.match(r"(?i)https?://|mailto:|#", detail["dest_url"]):
            return ["a", {"href": detail["dest_url"]}]
        case "Image" if detail["dest_url"].startswith("data:image/"):
            return ["img", {"src": detail["dest_url"]}]
        case "FootnoteDefinition":
            return ["div", {"class": "footnote"}, ["sup", {}, detail]]
        case _:
            return [_TAGS.get(name, "span"), {}]


def _leaf(kind: str, value: Any) -> Node | str:
    match kind:
        case "Text":
            return str(value)
        case "Code":
            return ["code", {}, value]
        case "FootnoteReference":
            return ["sup", {}, value]
        case "TaskListMarker":
            return "☑ " if value else "☐ "
        case "Rule":
            return ["hr", {}]
        case "Html" | "InlineHtml" if anchor := _ANCHOR.match(value):
            return ["span", {"data-anchor": anchor[1]}]
        case _:
            return ["br", {}] if kind == "HardBreak" or value == "<br>" else " " * (kind == "SoftBreak")
