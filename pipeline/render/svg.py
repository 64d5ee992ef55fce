"""SVG made self-contained and inert, measured, and drawn as dots."""

import math
import re

from lxml import etree  # type: ignore[import-untyped]

NAMESPACE = "http://www.w3.org/2000/svg"
SVG = f"{{{NAMESPACE}}}"
_THINNEST = 2000
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16}
_LENGTH = re.compile(r"\s*(\d*\.?\d+(?:e[+-]?\d+)?)\s*([a-z]*)\s*")
_INSIDE = re.compile(r"\s*(#|data:image/(png|jpe?g|gif|webp)[;,])", re.I)
_OUTSIDE_CSS = re.compile(r"""@import[^;]*;?|(url|image-set|image|src)\((?![\s'"]*(#|data:))[^)]*\)?""", re.I)
# The elements that only draw. Any other is removed, whatever it may mean to some browser.
_DRAWS = re.compile(
    f"{re.escape(SVG)}(svg|g|a|defs|symbol|use|switch|title|desc|style|path|rect|circle|ellipse|line|polyline"
    "|polygon|text|tspan|textPath|image|marker|pattern|mask|clipPath|(linear|radial)Gradient|stop|filter|fe[A-Z].*)"
)


def parse(data: bytes) -> etree._Element:
    """The root element, with a width and height in pixels. Raises ValueError."""
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"it is not well-formed SVG ({error.msg})") from None
    if root.tag == "svg":
        root.set("xmlns", NAMESPACE)
        root = etree.fromstring(etree.tostring(root), parser)
    if root.tag != f"{SVG}svg":
        raise ValueError("it is not a kind of picture that can be read")
    width, height = size(root)
    if not 1 / _THINNEST < width / height < _THINNEST:
        raise ValueError(f"it is more than {_THINNEST:,} times as long as it is wide")
    root.set("width", f"{width:g}")
    root.set("height", f"{height:g}")
    if not root.get("viewBox"):
        root.set("viewBox", f"0 0 {width:g} {height:g}")
    return root


def serialise(root: etree._Element) -> str:
    return str(etree.tostring(root, encoding="unicode"))


def size(root: etree._Element) -> tuple[float, float]:
    """Width and height in CSS pixels, by the rules of a browser."""
    box = root.get("viewBox", "").replace(",", " ").split()
    box_width, box_height = map(_pixels, box[2:]) if len(box) == 4 else (0, 0)
    if not (box_width and box_height):
        box_width, box_height = 300, 150
    width, height = _pixels(root.get("width", "")), _pixels(root.get("height", ""))
    width = width or height * box_width / box_height or box_width
    return width, height or width * box_height / box_width


def disarm(root: etree._Element) -> list[str]:
    """Remove all that could run, read a file or fetch an address. Says what a reader will miss."""
    losses = {}
    for element in list(root.iter()):
        if not _DRAWS.fullmatch(element.tag):
            parent = element.getparent()
            if element.tag == f"{SVG}foreignObject" and parent.tag != f"{SVG}switch":
                losses["holds HTML, which is left out"] = True
            element.tag = "removed"
            continue
        for name, value in element.items():
            local = name.rpartition("}")[2]
            if local == "href":
                if _INSIDE.match(value):
                    continue
                if element.tag != f"{SVG}a":
                    losses[f'refers to "{value[:60]}", which is left out'] = True
                del element.attrib[name]
            elif local.lower().startswith("on") or (name != local and local not in ("space", "lang")):
                del element.attrib[name]
            elif "(" in value:
                element.set(name, _inert_css(value))
    etree.strip_elements(root, "removed", with_tail=False)
    for style in root.iter(f"{SVG}style"):
        style.text = _inert_css("".join(style.itertext()))
        del style[:]
    root.attrib.pop("content", None)  # draw.io's copy of the document, hidden layers and all
    return list(losses)


def check(svg: str, width: float, height: float) -> None:
    """Raises ValueError for a drawing that resvg refuses. Typst would too, and with it the whole PDF."""
    import resvg_py

    resvg_py.svg_to_bytes(svg, zoom=1 / min(width, height), dpi=96, skip_system_fonts=True)


def to_png(svg: str, zoom: float) -> bytes:
    """Only our own fonts are used, so that every machine draws the same dots."""
    import resvg_py

    from pipeline.render.fonts import MONO, SANS, font_folders

    return resvg_py.svg_to_bytes(
        svg,
        zoom=zoom,
        dpi=96,
        skip_system_fonts=True,
        font_dirs=[str(folder) for folder in font_folders()],
        font_family=SANS,
        sans_serif_family=SANS,
        serif_family=SANS,  # it also stands in for any font that we lack, which is most often Arial
        monospace_family=MONO,
    )


def _inert_css(css: str) -> str:
    """Escapes go first, since one can spell `url`."""
    return _OUTSIDE_CSS.sub(" ", css.replace("\\", ""))


def _pixels(length: str) -> float:
    found = _LENGTH.fullmatch(length.lower())
    pixels = float(found[1]) * _PIXELS.get(found[2], 0) if found else 0
    return pixels if math.isfinite(pixels) else 0
