"""What each HTML element becomes in the tree."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from pipeline.diagnostics import Place, Report
from pipeline.document import urls
from pipeline.document.anchors import Anchors, slug
from pipeline.document.cells import Cell, table_of
from pipeline.document.flow import BLOCK_TYPES, Piece, as_blocks, as_inlines, joined, trimmed
from pipeline.document.markup import INLINE_NOTE
from pipeline.document.text import plain
from pipeline.document.tree import (
    Align,
    Callout,
    Code,
    CodeBlock,
    Heading,
    Image,
    Inlines,
    Item,
    LineBreak,
    List,
    Math,
    Note,
    Paragraph,
    Quote,
    Rule,
    Style,
    Styled,
    Table,
    Target,
)


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_STYLES: dict[str, Style] = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("i", "em", "cite", "dfn", "var"), "emphasis"),
    **dict.fromkeys(("s", "del", "strike"), "strike"),
    **dict.fromkeys(("u", "ins"), "underline"),
    "mark": "highlight",
    "sup": "superscript",
    "sub": "subscript",
    "kbd": "keyboard",
}
_ALIGNS: dict[str, Align] = {"left": "left", "center": "center", "right": "right"}
_MEDIA = _names("iframe video audio embed object source")
_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
# These mean something only to the element that holds them.
_DEPENDENT = _names("li tr td th thead tbody tfoot caption summary figcaption")
_DIVISIONS = _names(
    "p div section article main header footer nav aside center address body html form fieldset legend "
    "dl dd hgroup noscript"
)
_SPACES = re.compile(r"[ \t\r\n]{2,}|[\t\r]")

VOID = _names("br hr img wbr input meta link base col source track embed area param")
UNSEEN = _names("script style head title template svg rp")
INLINE = frozenset(_STYLES) | {INLINE_NOTE} | _names("a code tt samp q rt")
_TRANSPARENT = _names("span font small big abbr time ruby bdi bdo label button picture colgroup nobr")
KNOWN = (
    INLINE
    | _TRANSPARENT
    | VOID
    | UNSEEN
    | _MEDIA
    | _HEADINGS
    | _DEPENDENT
    | _DIVISIONS
    | _names("ul ol dt blockquote pre table details figure math")
)


@dataclass(slots=True)
class Element:
    name: str
    attributes: dict[str, str]
    at: Place
    parts: list["Part"] = field(default_factory=list)
    verbatim: bool = False  # its white space counts
    unseen: bool = False
    level: int = 0

    def add(self, piece: Piece) -> None:
        if isinstance(piece, str) and not self.verbatim:
            piece = _SPACES.sub(lambda found: "\n" if "\n" in found[0] else " ", piece)
        self.parts.append(piece)

    def number(self, attribute: str, default: int) -> int:
        found = re.fullmatch(r"\s*(\d{1,9})(px)?\s*", self.attributes.get(attribute, ""))
        return int(found[1]) if found else default

    def take(self, *names: str) -> list["Element"]:
        """Remove the children with these names."""
        taken = [part for part in self.parts if isinstance(part, Element) and part.name in names]
        self.parts = [part for part in self.parts if not (isinstance(part, Element) and part.name in names)]
        return taken


Part = Piece | Element


def loose(parts: Iterable[Part]) -> list[Piece]:
    """An item or a cell that nothing has claimed is a paragraph."""
    pieces: list[Piece] = []
    for part in parts:
        if isinstance(part, Element):
            pieces += as_blocks(loose(part.parts), part.at)
        else:
            pieces.append(part)
    return pieces


def convert(report: Report, element: Element, anchors: Anchors) -> list[Part]:
    name, attributes = element.name, element.attributes
    if name in UNSEEN:
        if name == "svg":
            report.warn(element.at, "an <svg> drawing is left out", "save it as a .svg file, and embed that")
        return []
    if name in _DEPENDENT:
        return [element]
    if name in _HEADINGS:
        children = _line([element])
        anchor = anchors.new(attributes.get("id") or slug(plain(children)))
        return [Heading(int(name[1]), children, anchor, element.at)] if children else []
    parts = _content(element)
    label = attributes.get("id") or (name == "a" and attributes.get("name"))
    if label and (name in _DIVISIONS or (name in ("a", "span") and not parts)):
        return [Target(anchors.new(label)), *parts]
    return parts


def _content(element: Element) -> list[Part]:
    name, at, attributes = element.name, element.at, element.attributes
    if name in _STYLES:
        return _wrap(element, lambda children: Styled(_STYLES[name], children))
    if name in _DIVISIONS:
        return [*as_blocks(loose(element.parts), at)]
    if name in _MEDIA and (address := attributes.get("src") or attributes.get("data")):
        return [
            urls.link(address, joined([attributes.get("title") or address]), at.line),
            " ",
            *element.parts,
        ]
    match name:
        case "a" if address := attributes.get("href"):
            return _wrap(element, lambda children: urls.link(address, children, at.line))
        case "img":
            alt, title = (" ".join(attributes.get(key, "").split()) for key in ("alt", "title"))
            source = attributes.get("src", "").strip()
            return [Image(source, alt, title, element.number("width", 0), at.line) if source else alt]
        case "br":
            return ["\n" if element.verbatim else LineBreak()]
        case "hr":
            return [Rule()]
        case "input" if attributes.get("type") == "checkbox":
            return ["☑" if "checked" in attributes else "☐"]
        case "code" | "tt" | "samp" if element.verbatim:
            return [CodeBlock(_text(element), _language(element), at=at)]
        case "code" | "tt" | "samp":
            return _wrap(element, lambda children: Code(plain(children)))
        case "pre":
            inner = (part.language for part in element.parts if isinstance(part, CodeBlock))
            language = next(inner, "") or _language(element)
            return [CodeBlock(_text(element).strip("\n"), language, at=at)]
        case "math" if tex := attributes.get("alttext"):
            return [Math(tex)]
        case "q":
            return ["“", *element.parts, "”"]
        case "rt":
            return ["(", *element.parts, ")"]
        case "dt":
            return [*as_blocks(loose(_wrap(element, lambda children: Styled("strong", children))), at)]
        case "blockquote":
            return [Quote(as_blocks(loose(element.parts), at))]
        case "details":
            summary = _line(element.take("summary")) or ("Details",)
            blocks = as_blocks(loose(element.parts), at)
            return [Callout("note", summary, blocks, "open" not in attributes, at)]
        case "figure":
            return _figure(element)
        case "ul" | "ol":
            return _list(element)
        case "table":
            return _table(element)
        case _ if name == INLINE_NOTE:
            return [Note(as_blocks(loose(element.parts), at))]
    return element.parts


def _line(elements: list[Element]) -> Inlines:
    return trimmed(as_inlines(piece for element in elements for piece in loose(element.parts)))


def _wrap(element: Element, make: Callable[[Inlines], Piece]) -> list[Part]:
    """An inline element around paragraphs goes inside each of them."""
    if element.verbatim:
        return element.parts
    pieces = loose(element.parts)
    if BLOCK_TYPES.isdisjoint(map(type, pieces)):
        children = joined(pieces)  # type: ignore[arg-type]
        return [make(children)] if trimmed(children) else [*children]
    return [
        replace(block, children=(make(block.children),)) if isinstance(block, Paragraph | Heading) else block
        for block in as_blocks(pieces, element.at)
    ]


def _text(element: Element) -> str:
    texts = []
    for piece in loose(element.parts):
        if isinstance(piece, str | CodeBlock):
            texts.append(piece if isinstance(piece, str) else piece.text)
        else:
            texts.append(plain(as_inlines([piece])) + "\n" * (type(piece) in BLOCK_TYPES))
    return "".join(texts)


def _language(element: Element) -> str:
    found = re.search(r"\blang(?:uage)?-(\S+)", element.attributes.get("class", ""))
    return found[1].lower() if found else element.attributes.get("lang", "").lower()


def _figure(element: Element) -> list[Part]:
    caption = _line(element.take("figcaption"))
    match blocks := as_blocks(loose(element.parts), element.at):
        case (Paragraph((Image() as image,)),) if all(isinstance(each, str) for each in caption):
            return [Paragraph((replace(image, title=plain(caption) or image.title),), element.at)]
        case (Table(caption=()) as table,):
            return [replace(table, caption=caption)]
    return [*blocks, *as_blocks(caption, element.at)]


def _list(element: Element) -> list[Part]:
    groups: list[list[Part]] = [[]]
    for part in element.parts:
        if isinstance(part, Element) and part.name == "li":
            groups.append(part.parts)
        else:
            groups[-1].append(part)  # often a list, nested by mistake beside its item
    before, *items = (as_blocks(loose(group), element.at) for group in groups)
    start = element.number("start", 1) if element.name == "ol" else None
    return [*before, List(tuple(map(Item, items)), start)] if items else [*before]


def _table(element: Element) -> list[Part]:
    caption = _line(element.take("caption"))
    rows: list[list[Element]] = []
    strays: list[Part] = []
    heads = 0
    groups = element.take("thead", "tbody", "tr")
    for group in (*groups, *element.take("tfoot"), element):
        for row in [group] if group.name == "tr" else [*group.take("tr"), group]:
            if cells := row.take("td", "th"):
                heads += heads == len(rows) and (group.name == "thead" or _is_header(cells, heads))
                rows.append(cells)
            strays += row.parts
    before = as_blocks(loose(strays), element.at)
    if not rows:
        return [*before, *as_blocks(caption, element.at)]
    spans = [
        [
            Cell(_line([c]), c.number("colspan", 1), c.number("rowspan", 1) or len(rows), _align(c))
            for c in cells
        ]
        for cells in rows
    ]
    heads = heads if heads < len(rows) else 1
    return [*before, table_of(spans, heads, caption, element.at)]


def _is_header(cells: list[Element], above: int) -> bool:
    """Its corner may be an empty `td`. Below a header, one wide `th` names a group of rows."""
    is_group = above and len(cells) == 1 and cells[0].number("colspan", 1) > 1
    named = cells[1:] if len(cells) > 1 and not _line(cells[:1]) else cells
    return not is_group and all(cell.name == "th" for cell in named)


def _align(cell: Element) -> Align:
    style = re.search(r"text-align:\s*(\w+)", cell.attributes.get("style", ""))
    return _ALIGNS.get((style[1] if style else cell.attributes.get("align", "")).lower(), "")
