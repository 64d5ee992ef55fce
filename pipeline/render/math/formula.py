"""A formula's structure, read out of MathML's presentation: what Typst and Office math are written from."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal
from xml.etree.ElementTree import Element, fromstring

from msgspec import Struct
from msgspec.structs import replace

from pipeline.render.math.definitions import TexError

INTEGRALS = frozenset("∫∬∭⨌∮∯∰∱∲∳")
BIG_OPERATORS = INTEGRALS | frozenset("∑∏∐⋀⋁⋂⋃⨀⨁⨂⨄⨆")
OPENERS = frozenset("([{⟨⌊⌈⟦")
CLOSERS = frozenset(")]}⟩⌋⌉⟧")
BRACES = frozenset("⏞⏟⏜⏝⎴⎵")
ARROWS = {"\u20d7": "→", "\u20d6": "←", "\u20e1": "↔", "\u20d1": "⇀", "\u20d0": "↼"}
LINE = "\u0332"  # the mark of \overline and \underline

_NO_FENCE = "\u2063"
_APPLY = "\u2061"
_FENCES = OPENERS | CLOSERS | frozenset(f"|‖/\\↑↓↕⇑⇓⇕⟮⟯⎰⎱{_NO_FENCE}")
# MathML's accents stand alone; those of Typst and Office are combining characters.
_MARKS = {
    **dict(zip("ˆ^˜~¯‾", "\u0302\u0302\u0303\u0303\u0304\u0332", strict=True)),
    **dict(zip("˙¨ˇ˘´`˚", "\u0307\u0308\u030c\u0306\u0301\u0300\u030a", strict=True)),
    **{arrow: mark for mark, arrow in ARROWS.items()},
}
_EMS = {"em": 1, "ex": 0.43, "pt": 0.1, "px": 0.075, "mm": 0.285, "cm": 2.85, "in": 7.23, "rem": 1}


class Atom(Struct, frozen=True):
    """A letter is slanted if it is a plain one; a name, such as sin, is upright."""

    kind: Literal["letter", "name", "number", "operator"]
    text: str
    size: float = 0  # ems, for \big and its kin
    middle: bool = False  # grows with the fences around it


class Text(Struct, frozen=True):
    text: str
    bold: bool = False
    italic: bool = False


class Space(Struct, frozen=True):
    ems: float


class Fraction(Struct, frozen=True):
    above: Row
    below: Row
    bar: bool


class Root(Struct, frozen=True):
    body: Row
    index: Row = ()


class Scripts(Struct, frozen=True):
    base: Row
    below: Row = ()
    above: Row = ()
    place: Literal["after", "before", "limits"] = "after"


class Accent(Struct, frozen=True):
    base: Row
    mark: str  # a combining character, or one of BRACES
    under: bool


class Fenced(Struct, frozen=True):
    opener: str  # either may be empty
    body: Row
    closer: str


class Call(Struct, frozen=True):
    name: Row
    argument: Row


class Grid(Struct, frozen=True):
    rows: tuple[tuple[Row, ...], ...]  # each as long as `aligns`
    aligns: tuple[str, ...]  # left, center or right
    equations: bool  # lines of a derivation, whose columns meet in pairs, and not a matrix
    rules_across: tuple[int, ...] = ()  # each counts the rows above it
    rules_down: tuple[int, ...] = ()


class Styled(Struct, frozen=True):
    style: Literal["box", "strike", "backstrike", "phantom", "display", "inline", "colour"]
    body: Row
    colour: str = ""


Node = Atom | Text | Space | Fraction | Root | Scripts | Accent | Fenced | Call | Grid | Styled
Row = tuple[Node, ...]
_DOT = Atom("operator", ".")


def read(mathml: str) -> Row:
    return _row(fromstring(mathml))


def symbol(row: Row) -> str:
    """The operator that a row consists of, if it does."""
    match row:
        case (Atom("operator", text),):
            return text
    return ""


def _row(elements: Iterable[Element]) -> Row:
    nodes: list[Node] = []
    for element in elements:
        for node in _element(element):
            nodes.append(node)
            if nodes[-3:] == [_DOT] * 3:
                nodes[-3:] = [Atom("operator", "…")]
    return tuple(nodes)


def _element(element: Element) -> Row:
    row = _content(element)
    style = element.get("style", "")
    if colour := re.search(r"(?<!-)color: ?#([0-9A-Fa-f]{6})", style):
        row = (Styled("colour", row, colour[1]),)
    if element.tag != "mtable" and (display := element.get("displaystyle")):
        row = (Styled("display" if display == "true" else "inline", row),)
    return row


def _content(element: Element) -> Row:
    match element.tag:
        case "mi" | "mn" | "mo":
            return _atoms(element)
        case "mtext":
            return _text(element, Text(""))
        case "mspace":
            ems = _ems(element.get("width") or element.get("style", "").partition("margin-left:")[2])
            return (Space(ems),) if ems else ()
        case "mfrac":
            above, below = map(_element, element)
            return (Fraction(above, below, not re.fullmatch(r"0\D*", element.get("linethickness", ""))),)
        case "msqrt":
            return (Root(_row(element)),)
        case "mroot":
            return (Root(*map(_element, element)),)
        case "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover":
            return _scripts(element)
        case "mmultiscripts":
            return _scripts_on_both_sides(element)
        case "mtable":
            return _grid(element)
        case "menclose":
            return _enclosed(element)
        case "mphantom":
            return (Styled("phantom", _row(element)),)
        case "mpadded":
            before, after = (_padding(element, side) for side in ("left", "right"))
            return (*before, *_row(element), *after)
        case "mrow":
            return _group(element)
        case "none":
            return ()
    raise TexError(f"it needs <{element.tag}>, which only HTML can show")


def _atoms(element: Element) -> Row:
    text = re.sub(f"[\ufe00-\ufe0f{_APPLY}-\u2064]", "", "".join(element.itertext()))
    if not text.strip():
        return (Space(0.25),) if text else ()
    if element.tag == "mn":
        return (Atom("number", text),)
    if text == "," and element.get("rspace") == "0":
        return (Atom("number", text),)  # 1{,}000
    if element.tag == "mo" and not text.isalpha():
        middle = element.get("stretchy") == "true" and text in _FENCES
        return (Atom("operator", text, _ems(element.get("minsize", "")), middle),)
    if re.search("[\u0400-\u1cff\u3000-\ud7ff\uff00-\uffef]", text):
        return (Text(text),)  # a script that has no mathematical italic
    if element.get("mathvariant") == "normal" or (len(text) > 1 and re.search("[A-Za-zα-ωΑ-Ω]", text)):
        return (Atom("name", text),)
    return tuple(Atom("letter", character) for character in text)


def _text(element: Element, style: Text) -> Row:
    style = Text("", style.bold or element.tag == "b", style.italic or element.tag in ("i", "em"))
    nodes: list[Node] = [replace(style, text=element.text)] if element.text else []
    for child in element:
        nodes += _text(child, style)
        if child.tail:
            nodes.append(replace(style, text=child.tail))
    return tuple(nodes)


def _group(element: Element) -> Row:
    children = list(element)
    if len(children) > 1 and _is_fence(children[0]) and _is_fence(children[-1]):
        opener, closer = ((end.text or "").strip(_NO_FENCE) for end in (children[0], children[-1]))
        return (Fenced(opener, _row(children[1:-1]), closer),)
    if len(children) > 2 and children[1].text == _APPLY:
        return (Call(_element(children[0]), _row(children[2:])),)
    return _row(children)


def _is_fence(element: Element) -> bool:
    grows = element.get("stretchy") != "false" and not element.get("minsize")
    return element.tag == "mo" and element.text in _FENCES and grows


def _scripts(element: Element) -> Row:
    base, *scripts = map(_element, element)
    if element.get("accent") == "true" or element.get("accentunder") == "true":
        mark = element[1].text or ""
        return (Accent(base, _MARKS.get(mark, mark), element.tag == "munder"),)
    if element.tag in ("munder", "mover") and element[1].tag == "mspace":
        return base  # a strut that lengthens the arrow under this label
    below = scripts[0] if element.tag.startswith(("msub", "munder")) else ()
    above = scripts[-1] if element.tag.endswith(("sup", "over")) else ()
    below, above = (() if all(isinstance(n, Space) for n in row) else row for row in (below, above))
    return (Scripts(base, below, above, "after" if element.tag.startswith("ms") else "limits"),)


def _scripts_on_both_sides(element: Element) -> Row:
    row = _element(element[0])
    place: Literal["after", "before"] = "after"
    children = iter(element[1:])
    for child in children:
        if child.tag == "mprescripts":
            place = "before"
        else:
            row = (Scripts(row, _element(child), _element(next(children)), place),)
    return row


def _enclosed(element: Element) -> Row:
    row, notation = _row(element), element.get("notation", "")
    if "updiagonal" in notation or "horizontal" in notation:
        row = (Styled("strike", row),)
    if "downdiagonal" in notation:
        row = (Styled("backstrike", row),)
    return row if "strike" in notation else (Styled("box", row),)


def _grid(table: Element) -> Row:
    # A full-width table has a spacer at each end of a row; the last one holds the row's \tag.
    wide = "width: 100%" in table.get("style", "")
    lines = [line[1:-1] if wide else line[:] for line in table]
    across = [index for index, line in enumerate([[table], *lines[1:]]) if _ruled(line[:1], "top")]
    rows = [[_row(cell) for cell in line] for line in lines]
    tags = [_row(line[-1]) if wide else () for line in table]
    if len(rows) > 1 and not any(rows[-1]) and not tags[-1]:
        rows.pop()
    longest = max(lines, key=len, default=[])
    if not longest:
        return ()
    down = [0] * _ruled([table], "left") + [n for n, cell in enumerate(longest, 1) if _ruled([cell], "right")]
    aligns = [_alignment(cell) for cell in longest]
    for row in rows:
        row += [()] * (len(aligns) - len(row))
    if any(tags):
        aligns.append("right")
        rows = [[*row, (Space(2), *tag)] for row, tag in zip(rows, tags, strict=False)]
    equations = table.get("displaystyle") == "true" and "padding-left:1em" not in longest[-1].get("style", "")
    if equations and len(rows) == len(aligns) == 1:
        return rows[0][0]
    return (Grid(tuple(map(tuple, rows)), tuple(aligns), equations, tuple(across), tuple(down)),)


def _ruled(elements: list[Element], side: str) -> bool:
    return any(f"border-{side}" in element.get("style", "") for element in elements)


def _alignment(cell: Element) -> str:
    found = re.search(r"text-align: ?(left|right)", cell.get("style", ""))
    return found[1] if found else "center"


def _padding(element: Element, side: str) -> Row:
    ems = _ems(element.get("style", "").partition(f"padding-{side}:")[2])
    return (Space(ems),) if ems else ()


def _ems(length: str) -> float:
    found = re.match(r"\s*(-?\d*\.?\d+)([a-z]+)", length)
    return max(-20, min(20, float(found[1]) * _EMS.get(found[2], 0))) if found else 0
