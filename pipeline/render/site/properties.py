"""A page's front matter as the site shows it: `related: "[[Kiln]]"` is a link, as in Obsidian."""

import re

from pipeline.document.tree import Inline, Inlines, Link, Page, PageLink

_NOT_SHOWN = {"title", "tags", "tag", "draft", "private", "publish", "cssclass", "cssclasses"}
_LINK = re.compile(r"\[\[([^\[\]|#]+)(#[^\[\]|]*)?(?:\|([^\[\]]+))?\]\]|https?://[^\s<>]*[^\s<>.,;]")


def properties(page: Page) -> list[tuple[str, Inlines]]:
    """Each name and value. A PageLink's target is a name as it was written."""
    return [
        (name, _inlines(value))
        for name, value in page.properties
        if value and name.casefold() not in _NOT_SHOWN
    ]


def mentions(page: Page) -> list[str]:
    return [each.target for _, value in properties(page) for each in value if isinstance(each, PageLink)]


def _inlines(value: str) -> Inlines:
    parts: list[Inline] = []
    position = 0
    for found in _LINK.finditer(value):
        name, place, alias = found.groups("")
        link = PageLink(name.strip(), (alias or name + place,)) if name else Link(found[0], (found[0],))
        parts += (value[position : found.start()], link)
        position = found.end()
    return (*parts, value[position:])
