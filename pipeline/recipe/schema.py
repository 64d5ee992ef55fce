"""The keys of a recipe and of wikibake.yaml."""

import re
from typing import ClassVar, Literal

from msgspec import Struct, field

from pipeline.diagnostics import NOWHERE, Place
from pipeline.document.theme import Paper, Theme
from pipeline.recipe.selector_schema import Mistakes, Selector
from pipeline.recipe.session_schema import Budget, Model, Session, Unverified

Kind = Literal["pdf", "docx", "pptx", "xlsx", "html", "site", "md"]


class Look(Struct, frozen=True, kw_only=True):
    """`theme:` as it is written."""

    accent: str = ""
    font: str = ""
    heading_font: str = ""
    code_font: str = ""
    logo: str = ""
    paper: Paper = "a4"
    lines: dict[str, int] = {}

    def check(self) -> Mistakes:
        if self.accent and not _hex(self.accent):
            yield "accent", f'"{self.accent}" is not a colour', 'write one like "#1F5C8B" or teal'

    def theme(self) -> Theme:
        accent = _hex(self.accent) or Theme().accent
        return Theme(accent, self.font, self.heading_font, self.code_font, self.logo, self.paper)


def _hex(colour: str) -> str:
    if not colour:
        return ""
    if digits := re.fullmatch(r"#?([0-9A-F]{6})", colour.upper()):
        return digits[1]
    from PIL import ImageColor

    try:
        return bytes(ImageColor.getrgb(colour)[:3]).hex().upper()
    except ValueError:
        return ""


class Output(Struct, frozen=True, kw_only=True):
    shorthand: ClassVar[str] = "format"

    format: Kind
    from_: tuple[str, ...] = field(default=(), name="from")
    template: str = ""
    css: str = ""
    at: Place = NOWHERE

    def check(self) -> Mistakes:
        if self.template and self.format not in ("docx", "pptx"):
            yield "template", f"{self.format} takes no template", "templates are for docx and pptx"
        if self.css and self.format not in ("pdf", "html", "site"):
            yield "css", f"{self.format} takes no css", "css is for pdf, html and site"


class Recipe(Struct, frozen=True, kw_only=True):
    title: str = ""
    subtitle: str = ""
    author: str = ""
    date: str = ""
    lang: str = ""
    theme: Look = Look()
    sources: tuple[Selector, ...]
    exclude: tuple[Selector, ...] = ()
    model: tuple[str, ...] = ()
    sessions: tuple[Session, ...] = ()
    judge: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    unverified: Unverified = "omit"
    outputs: tuple[Output, ...]
    manual: bool = False
    at: Place = NOWHERE
    lines: dict[str, int] = {}

    def check(self) -> Mistakes:
        if self.lang and not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", self.lang):
            yield "lang", f'"{self.lang}" is not a language code', "write one like en, de or zh-CN"


class Root(Struct, frozen=True, kw_only=True):
    """A folder outside the project, to be read as if it lay within."""

    shorthand: ClassVar[str] = "path"

    path: str
    description: str = ""
    at: Place = NOWHERE


class Settings(Struct, frozen=True, kw_only=True):
    model: tuple[str, ...] = ()
    models: dict[str, Model] = {}
    ignore: tuple[str, ...] = ()
    budget: Budget = Budget()
    global_skills: bool = False
    roots: dict[str, Root] = {}
    at: Place = NOWHERE
    lines: dict[str, int] = {}
