"""A formula as Typst math. Every character but an ASCII letter or digit is escaped or inside a string."""

import re
from typing import assert_never

from pipeline.render.math.formula import (
    ARROWS,
    BIG_OPERATORS,
    INTEGRALS,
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

_NOTHING = "zws"
_BRACES = {
    "⏞": "overbrace",
    "⏟": "underbrace",
    "⏜": "overparen",
    "⏝": "underparen",
    "⎴": "overbracket",
    "⎵": "underbracket",
}
_PRIMES = {"′": 1, "″": 2, "‴": 3, "⁗": 4}
_STYLES = {
    "box": "#box(stroke:0.5pt,inset:(x:0.3em),outset:(y:0.3em),$display({})$);",
    "strike": "cancel({})",
    "backstrike": "cancel({},inverted:#true)",
    "phantom": "#hide(${}$);",
    "display": "display({})",
    "inline": "inline({})",
}


def write(row: Row) -> str:
    match row:
        case (Grid(equations=True) as grid,):
            return r" \ ".join("&".join(_equation_cells(grid, cells)) for cells in grid.rows)
    return _row(row)


def _row(row: Row) -> str:
    """Typst keeps a space that stands beside text or a bar, so there is one only where words would join."""
    parts: list[str] = []
    for part in map(_node, row):
        if parts and parts[-1][-1].isalnum() and part[0].isalnum():
            parts.append(" ")
        parts.append(part)
    return "".join(parts) or _NOTHING


def _node(node: Node) -> str:
    match node:
        case Atom():
            return _atom(node)
        case Text(text, bold, italic):
            words = f"italic({_string(text)})" if italic else _string(text)
            return f"bold({words})" if bold else words
        case Space(ems):
            return f"#h({ems:.3f}em);"
        case Fraction(above, below, True):
            return f"frac({_row(above)},{_row(below)})"
        case Fraction(above, below):
            return f"vec(delim:#none,{_row(above)},{_row(below)})"
        case Root(body, index):
            return f"root({_row(index)},{_row(body)})" if index else f"sqrt({_row(body)})"
        case Scripts():
            return _scripts(node)
        case Accent():
            return _accent(node)
        case Fenced("(", (Fraction(above, below, False),), ")"):
            return f"binom({_row(above)},{_row(below)})"
        case Fenced(opener, body, closer):
            return f"lr({_escaped(opener) or 'zws '}{_row(body)}{_escaped(closer) or ' zws'})"
        case Call(name, argument):
            bracketed = symbol(argument[:1]) in OPENERS
            return _row((*name, *(() if bracketed else (Space(1 / 6),)), *argument))
        case Grid():
            return _grid(node)
        case Styled("colour", body, colour):
            return f'#text(fill:rgb("{colour}"),${_row(body)}$);'
        case Styled(style, body):
            return _STYLES[style].format(_row(body))
        case _:
            assert_never(node)


def _atom(atom: Atom) -> str:
    text = atom.text
    if atom.kind == "name":
        return f"upright({_string(text)})"
    if atom.kind == "number":
        return text if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) else _string(text)
    if atom.size:
        return f"lr({_escaped(text)},size:#{atom.size:.2f}em)"
    if atom.middle:
        return f"mid({_escaped(text)})"
    if text in ("|", "‖") or (atom.kind == "letter" and not text.isalpha()):
        return f'class("normal",{_escaped(text)})'
    return _escaped(text)


def _scripts(node: Scripts) -> str:
    base, operator = _row(node.base), symbol(node.base)
    slots = {"after": ("br", "tr"), "before": ("bl", "tl"), "limits": ("b", "t")}[node.place]
    if node.place == "limits":
        match node.base:
            case (Atom("name"),):
                base = f"limits({base},inline:#false)"
            case _ if operator in ARROWS.values() or operator in tuple("⇒⇐⇔↦⇌"):
                base = f"limits(stretch({base},size:#150%))"
            case _ if operator not in BIG_OPERATORS - INTEGRALS:
                base = f"limits({base})"
    below, above = _row(node.below), _row(node.above)
    if primes := _PRIMES.get(symbol(node.above)):
        above = f"primes(#{primes})"
    given = zip(slots, (node.below, node.above), (below, above), strict=True)
    return f"attach({base}{''.join(f',{slot}:{text}' for slot, row, text in given if row)})"


def _accent(node: Accent) -> str:
    base = _row(node.base)
    if node.mark == LINE:
        return f"{'under' if node.under else 'over'}line({base})"
    if node.mark in _BRACES:
        return f"{_BRACES[node.mark]}({base})"
    if node.under or len(node.mark) != 1:
        mark = _escaped(ARROWS.get(node.mark, node.mark)) or _NOTHING
        return f"attach(limits({base}),{'b' if node.under else 't'}:{mark})"
    return f"accent({base},{_string(node.mark)}{',size:#125%' * (len(node.base) > 1)})"


def _grid(grid: Grid) -> str:
    if grid.equations:
        lines = ("&".join(_equation_cells(grid, cells, "display({})")) for cells in grid.rows)
        return f"mat(delim:#none,row-gap:#0.5em,{';'.join(lines)})"
    shapes = [{"left": "&{}", "right": "{}&"}.get(align, "{}") for align in grid.aligns]
    rows = (",".join(map(str.format, shapes, map(_row, cells))) for cells in grid.rows)
    rules = f"augment:#(hline:{grid.rules_across},vline:{grid.rules_down})," * bool(
        grid.rules_across or grid.rules_down
    )
    # A space before the semicolon, or it would end the code of a cell such as `#h(1em)`.
    return f"mat(delim:#none,column-gap:#0.9em,{rules}{' ;'.join(rows)})"


def _equation_cells(grid: Grid, cells: tuple[Row, ...], shape: str = "{}") -> list[str]:
    texts = []
    for index, cell in enumerate(cells):
        gap: Row = (Space(1.5),) if index and grid.aligns[index] == "right" else ()
        texts.append(shape.format(_row((*gap, *cell))))
    return texts


def _escaped(text: str) -> str:
    return " ".join(c if c.isascii() and c.isalnum() else f"\\{c}" for c in text if not c.isspace())


def _string(text: str) -> str:
    return '"' + re.sub(r"[\t\n\r]", " ", text).replace("\\", "\\\\").replace('"', '\\"') + '"'
