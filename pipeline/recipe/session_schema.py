"""The keys of a recipe's sessions, and of the models in the settings."""

from typing import Literal

from msgspec import Struct

from pipeline.diagnostics import NOWHERE, Place
from pipeline.recipe.selector_schema import Selector


class Session(Struct, frozen=True, kw_only=True):
    id: str
    prompt: str = ""
    skill: str = ""
    for_each: tuple[Selector, ...] = ()
    needs: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    at: Place = NOWHERE
    lines: dict[str, int] = {}


class Model(Struct, frozen=True, kw_only=True):
    api: Literal["chat", "responses", "anthropic"] = "chat"
    base_url: str = ""
    name: str
    api_key_env: str = ""
    context: int = 32_000
    at: Place = NOWHERE
