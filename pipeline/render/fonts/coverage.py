"""Which fonts a document needs, and what stands for a character that no font can draw."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import typst
import uharfbuzz  # type: ignore[import-untyped]

from pipeline.diagnostics import Place, Report, nearest
from pipeline.document.theme import Theme
from pipeline.engine.jobs import only_on_the_client
from pipeline.render.fonts import MONO, SANS, SERIF, font_folders

EMOJI = "Noto Color Emoji"
# The one CJK family that we have in bold. It holds the Chinese and Korean shapes too, chosen by language.
CJK = "Noto Sans CJK JP"
# In order of preference.
FALLBACKS = (
    SANS,
    "Noto Sans Arabic",
    "Noto Sans Hebrew",
    "Noto Sans Devanagari",
    "Noto Sans Bengali",
    "Noto Sans Tamil",
    "Noto Sans Thai",
    MONO,
    EMOJI,
    CJK,
    "DejaVu Sans",
    "Noto Sans Symbols2",
    "Noto Sans Math",
)
_GENERIC = {"serif": SERIF, "sans-serif": SANS, "sans": SANS, "monospace": MONO}
_UNUSUAL = re.compile(r"[^\t\n\r -~]")
_INVISIBLE = re.compile("[\u034f\u180b-\u180f\u2028\u2029\ufe00-\ufe0f\U000e0100-\U000e01ef]")


class Typefaces:
    """One document's fonts. Ours come first, and the system's are scanned only if ours will not do."""

    def __init__(self, report: Report, theme: Theme, at: Place) -> None:
        self._report = report
        self._families: dict[str, None] = {}
        self._drawable: set[str] = set()
        self._missing: set[str] = set()
        self._warned: set[tuple[Place, str]] = set()
        self.system_folders: dict[Path, None] = {}
        self.body = self._named(theme.font, SANS, at)
        self.heading = self._named(theme.heading_font, self.body, at)
        self.code = self._named(theme.code_font, MONO, at)

    def fallbacks(self) -> list[str]:
        """Only those that the text so far needs: each one in the list slows the shaping of the next."""
        ours = [family for family in FALLBACKS if family in self._families or family == SANS]
        return ours + [family for family in self._families if family not in FALLBACKS]

    def drawable(self, text: str, at: Place) -> str:
        """The text with `U+XXXX`, after a warning, for each character that no font has."""
        if text.isascii() and "\x7f" not in text:
            return text
        for character in dict.fromkeys(_UNUSUAL.findall(text)):
            if character in self._drawable or (character not in self._missing and self._find(character)):
                continue
            code = f"U+{ord(character):04X}"
            text = text.replace(character, code)
            if (at, character) not in self._warned:
                self._warned.add((at, character))
                name = unicodedata.name(character, "").lower()
                message = f"no font can draw {code}{name and f' ({name})'}, so the PDF shows its code point"
                self._report.warn(at, message, "install a font that has it, or replace it", near=character)
        return text

    def _find(self, character: str) -> bool:
        if unicodedata.category(character) not in ("Cf", "Zs") and not _INVISIBLE.match(character):
            font = next((font for font in _candidates() if _has(font, character)), None)
            if font is None or unicodedata.category(character) == "Cc":
                self._missing.add(character)
                return False
            self._use(font)
        self._drawable.add(character)
        return True

    def _use(self, font: typst.FontInfo) -> None:
        self._families[font.family] = None
        if font.path and font.family.casefold() not in _ours():
            self.system_folders[Path(font.path).parent] = None

    def _named(self, name: str, default: str, at: Place) -> str:
        if not name:
            return default
        key = _GENERIC.get(name.casefold(), name).casefold()
        if key in _ours():
            return _ours()[key].family
        fonts = [font for font in _system() if font.family.casefold() == key]
        for font in fonts:
            self.system_folders[Path(font.path or "").parent] = None
        if fonts:
            return fonts[0].family
        close = nearest(name, [font.family for font in (*_ours().values(), *_system())], 0.8)
        hint = f'did you mean "{close}"?' if close else f'install it, or name "{SANS}", "{SERIF}" or "{MONO}"'
        self._report.warn(at, f'the font "{name}" is not installed, so the PDF uses {default}', hint, name)
        return default


@cache
def typst_fonts(*system_folders: Path) -> typst.Fonts:
    """Typst's own are included for the sake of its math font."""
    return typst.Fonts(False, True, [*font_folders(), *system_folders])


def _candidates() -> Iterator[typst.FontInfo]:
    yield from (_ours()[family.casefold()] for family in FALLBACKS)
    yield from _system()


@cache
def _ours() -> dict[str, typst.FontInfo]:
    """The regular face of each family."""
    fonts = typst.Fonts(False, False, font_folders()).fonts()
    return {font.family.casefold(): font for font in fonts if font.weight == 400 and font.style == "normal"}


@cache
def _system() -> list[typst.FontInfo]:
    only_on_the_client()
    # A last resort font claims every character, and draws a box for each.
    fonts = [font for font in typst.Fonts(True, False).fonts() if font.path]
    usable = [font for font in fonts if not re.search(r"last ?resort|adobe ?blank", font.family, re.I)]
    return sorted(usable, key=lambda font: (font.family, font.style != "normal", abs(font.weight - 400)))


def _has(font: typst.FontInfo, character: str) -> bool:
    return bool(_open(font.path, font.index).get_nominal_glyph(ord(character)))


@cache
def _open(path: str, index: int) -> uharfbuzz.Font:
    return uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path), index))
