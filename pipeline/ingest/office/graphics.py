"""Charts, SmartArt and symbol fonts, which Word and PowerPoint store alike."""

from pipeline.document.flow import joined, trimmed
from pipeline.document.tree import Block, Blocks, Paragraph
from pipeline.ingest.office.lists import Entry, nested
from pipeline.ingest.office.package import DGM, A, Part, R, Xml, number

_LATIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ£³±´¸¹»®¬¥°Ö"
_GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥±×÷≠≈→←∞°√"
_FONTS = {"symbol": str.maketrans(_LATIN, _GREEK), "wingdings": str.maketrans("üûþý¨oàèß§JL", "✓✗☑☒☐☐→→←▪☺☹")}


def symbol(character: str, font: str) -> str:
    """What a character of a symbol font looks like. Office moves those to a private range."""
    if (table := _FONTS.get(font.lower())) and (ord(character) < 0x100 or ord(character) >> 8 == 0xF0):
        return chr(ord(character) & 0xFF).translate(table)
    return character


def graphic_blocks(holder: Part, graphic: Xml) -> Blocks:
    """The content of an `a:graphicData` that is a chart or SmartArt; else nothing."""
    for child in graphic:
        if child.tag.endswith("}chart") and (part := holder.part(child.get(f"{R}id"))):
            from pipeline.ingest.office.charts import chart_blocks

            return chart_blocks(part)
        if child.tag == f"{DGM}relIds" and (part := holder.part(child.get(f"{R}dm"))):
            return _smart_art(part)
    return ()


def words(element: Xml) -> str:
    lines = (
        "".join(each.text or " " for each in line.iter(f"{A}t", f"{A}br")) for line in element.iter(f"{A}p")
    )
    return " ".join(" ".join(lines).split())


def _smart_art(part: Part) -> Blocks:
    """Its text as the outline that the author typed."""
    points = {point.get("modelId"): point for point in part.root.iter(f"{DGM}pt")}
    links = [link for link in part.root.iter(f"{DGM}cxn") if link.get("type", "parOf") == "parOf"]
    children: dict[str, list[str]] = {}
    for link in sorted(links, key=lambda link: number(link.get("srcOrd"))):
        children.setdefault(link.get("srcId"), []).append(link.get("destId"))
    below = {link.get("destId") for link in links}
    waiting = [(key, 0) for key in reversed(points) if key not in below]
    entries: list[Block | Entry] = []
    while waiting:
        key, depth = waiting.pop()
        if (point := points.pop(key, None)) is not None:
            if point.get("type") != "pres" and (text := trimmed(joined([words(point)]))):
                entries.append(Entry(depth, "", [Paragraph(text, part.package.at)]))
            waiting += ((child, depth + 1) for child in reversed(children.get(key, [])))
    return nested(entries)
