"""A formula as Office math (ECMA-376 part 1, 22.1), with nothing of Word's own: PowerPoint takes it too."""

from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import assert_never

from msgspec.structs import replace

from pipeline.render.math.formula import (
    ARROWS,
    BRACES,
    CLOSERS,
    LINE,
    OPENERS,
    Accent,
    Atom,
    Call,
    Fenced,
    Fraction,
    Grid,
    Node,
    Root,
    Row,
    Scripts,
    Space,
    Styled,
    Text,
    symbol,
)

NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_ENDS_OPERAND = frozenset("+−±∓=≠<>≤≥≈≡∼≃≅∝→⇒⟹⇔⟺∈⊂⊆,;")
# LibreOffice reads a run as its own formula language, in which these are syntax unless marked literal.
_LITERAL = frozenset("|‖#&%_^`~\"'\\!") | OPENERS | CLOSERS
# The others, such as ⋃, are written as a symbol with limits: as n-ary operators LibreOffice drops them.
_N_ARY = frozenset("∑∏∐∫∬∭∮∯∰")
_MOST_BRACKETS = 12  # inside one another
_BLANK = Text("\u200b")  # an empty argument is drawn as a dotted box
_HIDDEN_SIDES = dict.fromkeys(("hideTop", "hideBot", "hideLeft", "hideRight"), "1")


def write(row: Row, display: bool) -> str:
    declaration = f' xmlns:m="{NAMESPACE}"'
    if display:
        return f"<m:oMathPara{declaration}><m:oMath>{_row(row)}</m:oMath></m:oMathPara>"
    return f"<m:oMath{declaration}>{_row(row)}</m:oMath>"


def _tag(name: str, *children: str, **properties: str) -> str:
    """An element. Its properties are to be given in the order of the schema."""
    values = "".join(f'<m:{key} m:val="{escape(value)}"/>' for key, value in properties.items())
    settings = f"<m:{name}Pr>{values}</m:{name}Pr>" if values else ""
    return f"<m:{name}>{settings}{''.join(children)}</m:{name}>"


def _run(text: str, **properties: str) -> str:
    return _tag("r", f'<m:t xml:space="preserve">{escape(text, quote=False)}</m:t>', **properties)


def _slot(name: str, row: Row) -> str:
    return _tag(name, _row(row))


def _row(row: Row) -> str:
    row = _paired(row)
    if len(row) == 1 and (lone := symbol(row)) and lone not in _N_ARY:
        return _run(lone, lit="1", sty="p")
    # An operator with nothing on one side is an error to LibreOffice, and loses its spacing in Word.
    if symbol(row[:1]) not in ("", "−", "+", "±", *_N_ARY, *_LITERAL):
        row = (_BLANK, *row)
    if not row or symbol(row[-1:]) not in ("", *_LITERAL):
        row = (*row, _BLANK)
    return "".join(_sequence(row))


def _paired(row: Row) -> Row:
    """Brackets as Office's own delimiters, so that the power in (a+b)^2 is of the whole."""
    nodes: list[Node] = []
    opened: list[int] = []
    for node in row:
        operator = _operator(node)
        if operator in CLOSERS and opened:
            start = opened.pop()
            group = Fenced(_operator(nodes[start]), tuple(nodes[start + 1 :]), operator)
            nodes[start:] = [replace(node, base=(group,)) if isinstance(node, Scripts) else group]
        else:
            if operator in OPENERS and isinstance(node, Atom) and len(opened) < _MOST_BRACKETS:
                opened.append(len(nodes))
            nodes.append(node)
    return tuple(nodes)


def _operator(node: Node) -> str:
    return symbol(node.base if isinstance(node, Scripts) else (node,))


def _sequence(row: Row) -> Iterator[str]:
    position = 0
    while position < len(row):
        node = row[position]
        position += 1
        scripts = node if isinstance(node, Scripts) else Scripts((node,))
        if symbol(scripts.base) in _N_ARY and scripts.place != "before":
            end = _operand_end(row, position)
            yield _big_operator(scripts, row[position:end])
            position = end
        elif not (isinstance(node, Space) and node.ems < 0.2 and _is_call(row[position : position + 1])):
            yield _node(node)


def _is_call(row: Row) -> bool:
    """Office puts a thin space before a function by itself."""
    return any(isinstance(node, Call) for node in row)


def _operand_end(row: Row, start: int) -> int:
    """TeX does not say how far a sum reaches. Office must know: to the next sign outside brackets."""
    for position in range(start + 1, len(row)):
        operator = _operator(row[position])
        if operator in _ENDS_OPERAND or (operator in _N_ARY and position > start + 8):
            return position
    return len(row)


def _big_operator(node: Scripts, operand: Row) -> str:
    return _tag(
        "nary",
        _slot("sub", node.below) if node.below else "<m:sub/>",
        _slot("sup", node.above) if node.above else "<m:sup/>",
        _slot("e", operand),
        chr=symbol(node.base),
        limLoc="undOvr" if node.place == "limits" else "subSup",
        subHide="0" if node.below else "1",
        supHide="0" if node.above else "1",
    )


def _node(node: Node) -> str:
    match node:
        case Atom(kind, text) if kind == "name" or text in _LITERAL:
            return _run(text, lit="1", sty="p")
        case Atom(kind, text):
            return _run(text, sty="p") if kind == "operator" else _run(text)
        case Text(text, bold, italic):
            if bold or italic:
                return _run(text, lit="1", sty="b" * bold + "i" * italic)
            return _run(text, nor="1")
        case Space(ems):
            return _run(_spaces(ems), nor="1") if ems > 0 else ""
        case Fraction(above, below, bar):
            return _tag("f", _slot("num", above), _slot("den", below), type="bar" if bar else "noBar")
        case Root(body, ()):
            return _tag("rad", "<m:deg/>", _slot("e", body), degHide="1")
        case Root(body, index):
            return _tag("rad", _slot("deg", index), _slot("e", body))
        case Scripts():
            return _scripts(node)
        case Accent():
            return _accent(node)
        case Fenced():
            return _fenced(node)
        case Call(name, argument):
            return _tag("func", _slot("fName", name), _slot("e", argument))
        case Grid():
            return _grid(node)
        case Styled():
            return _styled(node)
        case _:
            assert_never(node)


def _spaces(ems: float) -> str:
    whole, part = divmod(ems, 1)
    return "\u2003" * int(whole) + (
        "\u2002" if part > 0.4 else "\u2005" if part > 0.2 else "\u2009" * (part > 0)
    )


def _scripts(node: Scripts) -> str:
    base, below, above = _slot("e", node.base), _slot("sub", node.below), _slot("sup", node.above)
    if node.place == "before":
        return _tag("sPre", below, above, base)
    if node.place == "limits":
        xml = _row(node.base)
        for name, limit in (("limLow", node.below), ("limUpp", node.above)):
            xml = _tag(name, _tag("e", xml), _slot("lim", limit)) if limit else xml
        return xml
    if node.below and node.above:
        return _tag("sSubSup", base, below, above)
    return _tag("sSub", base, below) if node.below else _tag("sSup", base, above)


def _accent(node: Accent) -> str:
    base = _slot("e", node.base)
    side, other_side = ("bot", "top") if node.under else ("top", "bot")
    if node.mark == LINE:
        return _tag("bar", base, pos=side)
    if node.mark in BRACES or node.under:
        mark = (ARROWS | {"\u0303": "~"}).get(node.mark, node.mark)
        return _tag("groupChr", base, chr=mark[:1], pos=side, vertJc=other_side)
    return _tag("acc", base, chr="\u0305" if node.mark == "\u0304" else node.mark[:1])


def _fenced(node: Fenced) -> str:
    parts: list[list[Node]] = [[]]
    separator = "|"
    for child in node.body:
        if isinstance(child, Atom) and child.middle and (len(parts) == 1 or child.text == separator):
            separator = child.text
            parts.append([])
        else:
            parts[-1].append(child)
    slots = (_slot("e", tuple(part)) for part in parts)
    return _tag("d", *slots, begChr=node.opener, sepChr=separator, endChr=node.closer)


def _grid(grid: Grid) -> str:
    """A matrix, for lines of equations too: LibreOffice prints the `&` that aligns an equation array."""
    aligns, rows = list(grid.aligns), [list(row) for row in grid.rows]
    for column in reversed(grid.rules_down):
        if 0 < column < len(grid.aligns):  # Office has no rules, and an augmented matrix needs its bar
            aligns.insert(column, "center")
            for row in rows:
                row.insert(column, (Atom("operator", "|"),))
    if grid.equations:
        for row in rows:
            row[2::2] = [(Space(1), *cell) for cell in row[2::2]]
    columns = (_tag("mc", count=str(len(list(same))), mcJc=align) for align, same in groupby(aligns))
    gap = '<m:cGpRule m:val="3"/><m:cGp m:val="0"/>' if grid.equations else ""
    settings = _tag("mPr", '<m:plcHide m:val="1"/>', gap, _tag("mcs", *columns))
    return _tag("m", settings, *(_tag("mr", *(_slot("e", cell) for cell in row)) for row in rows))


def _styled(node: Styled) -> str:
    match node.style:
        case "box":
            return _tag("borderBox", _slot("e", node.body))
        case "strike":
            return _tag("borderBox", _slot("e", node.body), **_HIDDEN_SIDES, strikeBLTR="1")
        case "backstrike":
            return _tag("borderBox", _slot("e", node.body), **_HIDDEN_SIDES, strikeTLBR="1")
        case "phantom":
            return _tag("phant", _slot("e", node.body), show="0")
        case "display" | "inline" | "colour":
            return _row(node.body)
        case _:
            assert_never(node.style)
