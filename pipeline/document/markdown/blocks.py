"""The conventions that give ordinary Markdown blocks more meaning: fences, callouts, ids and captions."""

import re

from msgspec.structs import replace

from pipeline.diagnostics import Place, Report
from pipeline.document.anchors import Anchors
from pipeline.document.flow import joined, trimmed
from pipeline.document.tree import (
    Block,
    Blocks,
    Callout,
    CodeBlock,
    Diagram,
    Heading,
    Image,
    Inlines,
    MathBlock,
    Paragraph,
    Quote,
    Styled,
    Table,
    Target,
)

CALLOUT = re.compile(r"\[!([^\]|\s][^\]|]*)(?:\|[^\]]*)?\]([+-]?)\s*")
BLOCK_ID = re.compile(r"(?:^|\s)(\^[A-Za-z0-9][\w-]*)$")
_LANGUAGE = re.compile(r"[{. ]*([^\s,{}:=]*)(?![^\s,{}:=]*=)")
_TITLE = re.compile(r"""\b(?:title|filename)[=:](?:"([^"]*)"|'([^']*)'|(\S+))""")
_CAPTION = re.compile(r"(?:Table|表) ?[:：]\s*")


def fenced(report: Report, info: str, text: str, at: Place) -> Block:
    found = _LANGUAGE.match(info)
    language = found[1].lower() if found else ""
    match language:
        case "mermaid":
            return Diagram(re.sub(r"(?m)^[ \t]*%%(?!\{).*$", "", text), at)
        case "math" if text.strip():
            return MathBlock(text.strip(), at)
        case "dataview" | "dataviewjs":
            hint = "only Obsidian can run it: write out the result, or use a `table` block"
            report.warn(at, f"a {language} block is left out", hint)
            return Paragraph((Styled("emphasis", ("[Dataview query not shown]",)),), at)
    title = _TITLE.search(info)
    return CodeBlock(text, language, title[title.lastindex or 0] if title else "", at)


def as_callout(info: str, text: str) -> str:
    """An `ad-note` fence, in the Markdown of a callout."""
    options = re.match(r"(?:(?:title|collapse|icon|color):.*\n?)*", text)
    head = options[0] if options else ""
    title = found[1] if (found := re.search(r"(?m)^title:(.*)", head)) else ""
    lines = (f"[!{info.split()[0].partition('-')[2] or 'note'}]{title}", *text[len(head) :].split("\n"))
    return "\n".join(f"> {line}" for line in lines)


def quoted(blocks: Blocks, marked: bool, at: Place) -> Quote | Callout:
    """A `marked` quote has its first line, with the `[!kind]`, as a block of its own."""
    match blocks:
        case (Paragraph((str(first), *rest)) | Heading(children=(str(first), *rest)), *body) if marked:
            if found := CALLOUT.match(first):
                kind = found[1].strip().lower()
                title = trimmed(joined((first[found.end() :], *rest))) or (kind.capitalize(),)
                return Callout(kind, title, tuple(body), {"+": False, "-": True}.get(found[2]), at)
    return Quote(blocks)


def with_ids(blocks: Blocks, ids: frozenset[str], anchors: Anchors) -> Blocks:
    """A paragraph may end in `^id`; on a line of its own, that names the block before."""
    result: list[Block] = []
    for block in blocks:
        if isinstance(block, Paragraph) and (found := block_id(block.children, ids)):
            target = Target(anchors.new(found[1]))
            if children := trimmed((*block.children[:-1], found.string[: found.start()])):
                result += (target, Paragraph(children, block.at))
            else:
                result.insert(max(len(result) - 1, 0), target)
        else:
            result.append(block)
    return tuple(result)


def block_id(children: Inlines, ids: frozenset[str]) -> re.Match[str] | None:
    last = children[-1] if children else ""
    if not isinstance(last, str) or "^" not in last or not (found := BLOCK_ID.search(last)):
        return None
    is_power = found[0][0] == "^" and len(children) > 1 and not isinstance(children[-2], Image)
    return None if is_power or found[1] not in ids else found


def caption_of(children: Inlines) -> Inlines:
    if children and isinstance(children[0], str) and (found := _CAPTION.match(children[0])):
        return joined((children[0][found.end() :], *children[1:]))
    return ()


def with_captions(blocks: Blocks) -> Blocks:
    """`Table: Words` just before or just after a table is its caption."""
    result: list[Block] = []
    for block in blocks:
        match (result[-1] if result else None), block:
            case Table(caption=()) as table, Paragraph(children) if caption := caption_of(children):
                result[-1] = replace(table, caption=caption)
            case Paragraph(children), Table(caption=()) as table if caption := caption_of(children):
                result[-1] = replace(table, caption=caption)
            case _:
                result.append(block)
    return tuple(result)
