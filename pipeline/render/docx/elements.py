"""A template's XML as lxml elements, which keep the prefixes that its `mc:Ignorable` names."""

import re
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from pipeline.render.docx.markup import fill, root
from pipeline.render.office.package import XML

Element = Any
_PREFIXES = dict(re.findall(r'xmlns:(\w+)="([^"]+)"', fill("namespaces")))
W = f"{{{_PREFIXES['w']}}}"
_UNITS = {"": 1, "pt": 20, "pc": 240, "pi": 240, "in": 1440, "cm": 566.93, "mm": 56.693}


def parse(xml: bytes | str) -> Element:
    parser = etree.XMLParser(remove_comments=isinstance(xml, bytes), resolve_entities=False, huge_tree=True)
    return etree.fromstring(xml if isinstance(xml, bytes) else xml.encode(), parser)


def elements(xml: str) -> list[Element]:
    """Markup of ours, ready to be put into a template's tree."""
    return list(parse(root("body", xml)))


def find(node: Element, path: str, **variables: str) -> list[Any]:
    found: list[Any] = node.xpath(path, namespaces=_PREFIXES, **variables)
    return found


def length(node: Element, path: str, usual: int) -> int:
    """In twips, which some programs write with a fraction, or as `2.5cm`."""
    found = re.fullmatch(r"(-?\d+(?:\.\d+)?)(|pt|pc|pi|in|cm|mm)", "".join(find(node, path)[:1]))
    return round(float(found[1]) * _UNITS[found[2]]) if found else usual


def text_of(node: Element) -> str:
    text: str = etree.tostring(node, encoding="unicode", with_tail=False)
    return text


def serialise(tree: Element) -> str:
    return XML + text_of(tree)
