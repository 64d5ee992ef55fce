"""What the sessions stage is given, and what it hands on."""

from typing import Literal

from msgspec import Struct

from pipeline.diagnostics import Diagnostic
from pipeline.recipe.schema import Recipe


class Assignment(Struct, frozen=True):
    """A valid recipe, with its selectors worked out."""

    name: str
    recipe: Recipe
    sources: tuple[str, ...]  # all that its sessions may read, in order; never a private page
    items: dict[str, tuple[str, ...]]  # by session id, the paths that `for_each` selected


class Section(Struct, frozen=True, kw_only=True):
    """The text of one session, or of one item of a `for_each`."""

    session: str
    item: str = ""
    path: str  # lock/<recipe>/….md
    title: str = ""  # used if the text opens with no level 1 heading
    state: Literal["fresh", "written", "stale", "would run"] = "fresh"
    reason: str = ""  # why it is not simply fresh
    skill: str = ""
    model: str = ""
    input_tokens: int = 0  # under "would run", an estimate
    output_tokens: int = 0
    dollars: float | None = None  # None if the model has no price
    checks: dict[str, int] = {}


class Written(Struct, frozen=True):
    """A recipe's sections in recipe order. It is published only if nothing worse than a warning arose."""

    sections: tuple[Section, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
