"""A theme as CSS."""

import re
from collections.abc import Mapping
from colorsys import hls_to_rgb, rgb_to_hls

from pipeline.document import theme as colours
from pipeline.document.theme import Theme, luminance
from pipeline.render.highlight import COLOURS, DARK_COLOURS
from pipeline.render.html.markup import template

# One character has different shapes in these languages, so the document's own come first.
_CJK = {
    "zh": '"PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "Noto Sans SC"',
    "zh-(hant|tw|hk|mo)": '"PingFang TC", "Microsoft JhengHei", "Noto Sans CJK TC", "Noto Sans TC"',
    "ja": '"Hiragino Sans", "Yu Gothic", Meiryo, "Noto Sans CJK JP", "Noto Sans JP"',
    "ko": '"Apple SD Gothic Neo", "Malgun Gothic", "Noto Sans CJK KR", "Noto Sans KR"',
}


def stylesheet(theme: Theme, lang: str, *, paged: bool = False) -> str:
    """With `paged`, only what WeasyPrint understands."""
    cjk = [names for pattern, names in _CJK.items() if re.match(rf"{pattern}\b", lang, re.I)]
    values = {
        "ink": colours.INK,
        "muted": colours.MUTED,
        "line": colours.LINE,
        "panel": colours.PANEL,
        "highlight": colours.HIGHLIGHT,
        "accent": theme.accent,
        "link": theme.ink_accent,
        "bright": _bright(theme.accent),
        "paper": theme.paper,
        "cjk": cjk[-1] if cjk else _CJK["zh"],
        "font": _first(theme.font),
        "heading_font": _first(theme.heading_font),
        "code_font": _first(theme.code_font),
        "tokens": _tokens(COLOURS),
        "dark_tokens": _tokens(DARK_COLOURS),
    }
    names = ("base", "print", "paged" if paged else "screen")
    css = "".join(template(f"html/templates/{name}.css") for name in names)
    return re.sub(r"\$(\w+)", lambda found: values[found[1]], re.sub(r"/\*.*?\*/\s*", "", css, flags=re.S))


def enclosed(css: str) -> str:
    """A user's CSS, unable to end the `style` element that holds it. To CSS, `\\/` is a plain `/`."""
    return re.sub(r"</(?=style)", r"<\\/", css, flags=re.I)


def _bright(colour: str) -> str:
    """Lightened until it reads on a dark page. Mixing in white would turn it grey."""
    hue, lightness, saturation = rgb_to_hls(*(channel / 255 for channel in bytes.fromhex(colour)))
    while luminance(colour) < 0.4:
        lightness += 0.02
        colour = bytes(round(channel * 255) for channel in hls_to_rgb(hue, lightness, saturation)).hex()
    return colour


def _first(font: str) -> str:
    """A font's name as a CSS string, to go before the default ones."""
    name = re.sub(r"[^\w .-]", lambda found: f"\\{ord(found[0]):x} ", font)
    return f'"{name}", ' if name else ""


def _tokens(table: Mapping[str, str]) -> str:
    return "\n".join(f".t-{kind} {{ color: #{colour}; }}" for kind, colour in table.items())
