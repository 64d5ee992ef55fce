"""The keys of one entry under a recipe's `sources:`."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from pipeline.diagnostics import NOWHERE, Place

# The key at fault, the message and the hint.
Mistakes = Iterator[tuple[str, str, str]]


class Selector(Struct, frozen=True, kw_only=True):
    shorthand: ClassVar[str] = "path"

    path: str = ""
    tag: str = ""
    page: str = ""
    depth: Annotated[int, Meta(ge=0)] = 0
    search: str = ""
    limit: Annotated[int, Meta(ge=0)] = 0
    at: Place = NOWHERE

    def check(self) -> Mistakes:
        kinds = [kind for kind in ("path", "tag", "page", "search") if getattr(self, kind)]
        if not kinds:
            yield "", "this selector selects nothing", "give a path, or one of: tag, page, search"
        elif len(kinds) > 1:
            yield kinds[1], f'"{kinds[0]}" and "{kinds[1]}" are in one selector', "start each with its own -"
        if self.depth and not self.page:
            yield "depth", '"depth" goes only with "page"', "write {page: NAME, depth: 1}"
        if self.limit and not self.search:
            yield "limit", '"limit" goes only with "search"', "write {search: TEXT, limit: 20}"
