"""Tags that a reader has found and not yet paired up, and how deep their nesting may go."""

from msgspec import Struct

from pipeline.diagnostics import Place, Problem, problem

MOST_LEVELS = 32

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
