"""HTML tags: those of each style, those that a reader has yet to pair up, and how deep they may nest."""

from msgspec import Struct

from pipeline.diagnostics import Place, Problem, problem
from pipeline.document.tree import Style

MOST_LEVELS = 32
STYLE_TAGS: dict[Style, str] = {
    "emphasis": "em",
    "strong": "strong",
    "strike": "del",
    "highlight": "mark",
    "underline": "u",
    "superscript": "sup",
    "subscript": "sub",
    "keyboard": "kbd",
}

# No HTML tag can have this name.
INLINE_NOTE = "^"


class Open(Struct, frozen=True):
    name: str
    written: str
    attributes: dict[str, str] = {}
    line: int = 0


class Close(Struct, frozen=True):
    name: str
    written: str


Token = Open | Close


def too_deep(at: Place) -> Problem:
    message = f"lists, quotes or styles are nested more than {MOST_LEVELS} deep"
    return problem(at, message, "flatten them, or put the text in a code block")
