"""The keys of a recipe's sessions, and of the models in the settings."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pipeline.diagnostics import NOWHERE, Place
from pipeline.recipe.selector_schema import Mistakes, Selector

Api = Literal["chat", "responses", "anthropic", "local"]


Unverified = Literal["omit", "mark"]


class Budget(Struct, frozen=True, kw_only=True):
    """None leaves a limit at its default."""

    tokens: Annotated[int, Meta(ge=0)] | None = None
    dollars: Annotated[float, Meta(ge=0)] | None = None
    turns: Annotated[int, Meta(ge=0)] | None = None
    at: Place = NOWHERE


class Session(Struct, frozen=True, kw_only=True):
    id: str
    prompt: str = ""
    skill: str = ""
    for_each: tuple[Selector, ...] = ()
    needs: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    budget: Budget = Budget()
    judge: tuple[str, ...] = ()  # these three add to, or override, the recipe's
    forbid: tuple[str, ...] = ()
    unverified: Unverified | None = None
    at: Place = NOWHERE
    lines: dict[str, int] = {}

    def check(self) -> Mistakes:
        if not self.prompt.strip() and not self.skill:
            yield "", f'session "{self.id}" asks for nothing', "give it a `prompt:` or a `skill:`"

    def place(self, key: str) -> Place:
        return Place(self.at.path, self.lines.get(key, self.at.line))


class Price(Struct, frozen=True, kw_only=True):
    """Dollars per million tokens."""

    input: Annotated[float, Meta(ge=0)]
    output: Annotated[float, Meta(ge=0)]


class Model(Struct, frozen=True, kw_only=True):
    api: Api = "chat"
    base_url: str = ""
    name: str
    api_key_env: str = ""
    context: Annotated[int, Meta(ge=0)] = 0  # in tokens; 0 for what is usual with its API
    max_output: Annotated[int, Meta(ge=0)] = 0  # in tokens; 0 for a share of the context
    timeout: Annotated[float, Meta(ge=0.1)] = 300  # seconds of silence
    small: bool = False  # it cannot be trusted to cite, so code does that
    vision: bool = False
    price: Price | None = None
    at: Place = NOWHERE

    def check(self) -> Mistakes:
        example = "write one like `base_url: http://127.0.0.1:8000/v1`"
        # To assume OpenAI here would send text to a host that nobody named.
        if self.api == "chat" and not self.base_url:
            yield "", '"base_url" is missing', example
        if self.base_url and not re.match(r"(?i)https?://[^/\s]", self.base_url):
            yield "base_url", '"base_url" must start with http:// or https://', example
        if self.api_key_env and not re.fullmatch(r"[A-Za-z_]\w*", self.api_key_env):
            message = '"api_key_env" must be the name of an environment variable'
            yield "api_key_env", message, "keep the key itself out of files: write a name like OFFICE_KEY"
