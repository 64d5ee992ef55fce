"""What `check` can find."""

from typing import Literal, get_args

from msgspec import Struct

from pipeline.diagnostics import Diagnostic

Kind = Literal[
    "settings",
    "recipe",
    "skill",
    "page",
    "broken-link",
    "private-link",
    "ambiguous-link",
    "missing-heading",
    "missing-image",
    "stale-page",
    "orphan",
    "unindexed",
]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Finding(Struct, frozen=True):
    kind: Kind
    diagnostic: Diagnostic
