"""A company's template as the shell of a report: all of it is kept but its sample text."""

import posixpath
import re
from copy import deepcopy
from itertools import count, takewhile
from urllib.parse import quote

from msgspec.structs import replace

from pipeline.diagnostics import problem
from pipeline.document.theme import PAPER, Theme
from pipeline.render.docx import shell as shells
from pipeline.render.docx.company_styles import adopt_styles
from pipeline.render.docx.elements import Element, W, elements, find, length, parse, serialise, text_of
from pipeline.render.docx.markup import POINT, fill, root
from pipeline.render.docx.numbering import Numbering
from pipeline.render.docx.shell import DEFINITIONS, INSTANCES, Shell
from pipeline.render.model import Document
from pipeline.render.office.package import Parts, relationships_name
from pipeline.render.office.template import Related, main_part, open_template, part_types, related

# By the last word of a relationship's type. Anything else belongs to the sample text, or is written anew.
_KEPT = ("theme", "fontTable", "customXml", "glossaryDocument")
_KEPT_IN_PACKAGE = ("custom-properties", "classificationlabels")
# These would prompt the reader, lock the report, or tie it to files that they do not have.
_DROPPED_SETTINGS = (
    "attachedTemplate updateFields linkStyles mailMerge writeProtection documentProtection trackRevisions"
    " footnotePr endnotePr saveThroughXslt"
)
# The settings that follow `compat`, in the schema's order.
_LATER_SETTINGS = (
    "docVars rsids mathPr attachedSchema themeFontLang clrSchemeMapping doNotIncludeSubdocsInStats"
    " doNotAutoCompressPictures forceUpgrade captions readModeInkLockDown smartTagType schemaLibrary"
    " shapeDefaults doNotEmbedSmartTags decimalSymbol listSeparator"
)
_SMALLEST_TEXT = 2000


def from_template(document: Document) -> Shell:
    parts = open_template(document, "docx")
    main = main_part(parts)
    sample = parse(parts[main])
    links = [link for link in related(parts, main) if link.external or link.target in parts]
    own = {_kind(link): link.target for link in links if not link.external}
    section = _section(sample, document.theme, {link.identifier for link in links})
    width, height = _text_area(section)
    if min(width, height) < _SMALLEST_TEXT:
        raise problem(
            document.at, "the docx template leaves no room for text", "narrow its margins or columns"
        )

    theme = _theme(document.theme, parse(parts[own["theme"]]) if "theme" in own else None)
    lists = parse(parts[own["numbering"]] if "numbering" in own else root("numbering", ""))
    taken = map(int, find(lists, "w:num/@w:numId | w:abstractNum/@w:abstractNumId"))
    numbering = Numbering(theme.ink_accent, max(taken, default=0) + 1)
    shell = Shell(theme, numbering, width, height, lambda *_: text_of(section))
    shell.themed = "theme" in own and document.theme.accent == Theme().accent
    shell.lists = _with_room_for_ours(lists)
    shell.background = "".join(map(text_of, find(sample, "w:background[not(.//@r:*)]")))

    named = set(find(section, ".//@r:*"))
    _carry_over(
        shell, parts, [link for link in links if _kind(link) in _KEPT or link.identifier in named], own
    )
    for link in links:
        if _kind(link) in ("header", "footer") and link.identifier in named:
            shell.parts[link.target] = _retitled(parts[link.target], document)
    numbers = (number for part in shell.parts.values() if isinstance(part, bytes) for number in _ids(part))
    shell.ids = count(max(numbers, default=0) % 2**30 + 1)

    faces = shells.escaped_fonts(document)
    styles = parse(parts[own["styles"]] if "styles" in own else root("styles", fill("defaults", fonts=faces)))
    adopt_styles(shell, styles, lists, sample, document)
    shell.add("styles", serialise(styles))
    shell.add("settings", _settings(parts[own["settings"]]) if "settings" in own else shells.settings(faces))
    if "fontTable" not in own:
        shell.add("fontTable", shells.font_table(faces))
    numbered = any(
        b"PAGE" in parts[link.target] for link in links if link.identifier in named and not link.external
    )
    if not numbered and not find(section, "w:footerReference[@w:type = 'default']"):
        footer = shells.margin(shell, "footer", "default", shells.page_number(faces.right_to_left))
        section.insert(0, elements(footer)[0])
    return shell


def _kind(link: Related) -> str:
    return link.kind.rpartition("/")[2]


def _ids(part: bytes) -> list[int]:
    return [int(number) for number in re.findall(rb'<\w+:(?:docPr|bookmarkStart)\b[^>]*?\bid="(\d+)"', part)]


def _section(sample: Element, theme: Theme, links: set[str]) -> Element:
    """The last upright section, with the headers that it takes from those before it."""
    sections = find(sample, "w:body//w:sectPr[not(parent::w:sectPrChange)]") or elements("<w:sectPr/>")
    # An appendix turned sideways is not what the company's pages look like.
    upright = [section for section in sections if not find(section, "w:pgSz[@w:w > @w:h]")]
    chosen = (upright or sections)[-1]
    references = {
        (reference.tag, reference.get(f"{W}type")): reference
        for section in sections[: sections.index(chosen) + 1]
        for reference in find(section, "w:headerReference | w:footerReference")
        if links.issuperset(find(reference, "@r:id"))
    }
    section = deepcopy(chosen)
    for child in find(section, "w:headerReference | w:footerReference | w:sectPrChange | w:printerSettings"):
        section.remove(child)
    if not find(section, "w:pgSz"):
        width, height = (round(side * POINT) for side in PAPER[theme.paper])
        at = len(find(section, "w:footnotePr | w:endnotePr | w:type"))
        section.insert(at, elements(f'<w:pgSz w:w="{width}" w:h="{height}"/>')[0])
    section[:0] = map(deepcopy, references.values())
    return section


def _text_area(section: Element) -> tuple[int, int]:
    def margin(side: str, usual: int = 1440) -> int:
        return abs(length(section, f"w:pgMar/@w:{side}", usual))

    width = length(section, "w:pgSz/@w:w", 11906) - margin("left") - margin("right") - margin("gutter", 0)
    columns = max(1, length(section, "w:cols/@w:num", 1))
    width = (width - (columns - 1) * length(section, "w:cols/@w:space", 720)) // columns
    width = min([width, *(length(column, "@w:w", width) for column in find(section, "w:cols/w:col"))])
    return width, length(section, "w:pgSz/@w:h", 16838) - margin("top") - margin("bottom")


def _theme(theme: Theme, office_theme: Element | None) -> Theme:
    """What we add takes the template's accent colour, unless the recipe names one."""
    if office_theme is None or theme.accent != Theme().accent:
        return theme
    colours = find(office_theme, "//a:clrScheme/a:accent1/a:srgbClr/@val")
    return (
        replace(theme, accent=colours[0].upper())
        if re.fullmatch("[0-9a-fA-F]{6}", "".join(colours))
        else theme
    )


def _carry_over(shell: Shell, parts: Parts, kept: list[Related], own: dict[str, str]) -> None:
    """Copy the parts that are kept and all that they lead to, so that no picture of the sample's is."""
    in_package = [
        link for link in related(parts, "") if _kind(link) in _KEPT_IN_PACKAGE and link.target in parts
    ]
    for links, owner, folder in ((kept, shell.links, "word"), (in_package, shell.package_links, ".")):
        for link in links:
            target = link.target if link.external else quote(posixpath.relpath(link.target, folder))
            owner.keep(link.identifier, link.kind, target, link.external)
    types, shell.extensions = part_types(parts)
    # The numbering part is written anew, but may have pictures for bullets.
    bullets = list(related(parts, own["numbering"])) if "numbering" in own else []
    if bullets:
        shell.parts[relationships_name("word/numbering.xml")] = parts[relationships_name(own["numbering"])]
    waiting = [*kept, *in_package, *bullets]
    while waiting:
        name = (link := waiting.pop()).target
        if not link.external and name in parts and name not in shell.parts:
            shell.parts |= {part: parts[part] for part in (name, relationships_name(name)) if part in parts}
            if name in types:
                shell.types[name] = types[name]
            waiting += related(parts, name)


def _retitled(part: bytes, document: Document) -> bytes:
    """Where a header shows the file's title, subject or author, it now shows this report's."""
    tree = parse(part)
    shown = (("TITLE", "title", document.title), ("SUBJECT", "subject", document.subtitle))
    for code, name, value in (*shown, ("AUTHOR", "creator", document.author)):
        bound = f"//w:sdt[w:sdtPr/*/@w:xpath[contains(., 'coreProperties') and contains(., ':{name}')]]"
        simple = f"//w:fldSimple[starts-with(normalize-space(@w:instr), '{code}')]"
        results = [find(holder, ".//w:t") for holder in find(tree, f"{bound} | {simple}")]
        for run in find(tree, f"//w:r[starts-with(normalize-space(w:instrText), '{code}')]"):
            pieces = find(run, "following-sibling::w:r/*[self::w:t or @w:fldCharType = 'end']")
            results.append(list(takewhile(lambda piece: piece.tag == f"{W}t", pieces)))
        for texts in results:
            for index, text in enumerate(texts):
                text.text = "" if index else value
    return serialise(tree).encode()


def _with_room_for_ours(lists: Element) -> str:
    lists = deepcopy(lists)
    definitions = len(find(lists, "w:numPicBullet | w:abstractNum"))
    lists.insert(definitions + len(find(lists, "w:num")), elements(INSTANCES)[0])
    lists.insert(definitions, elements(DEFINITIONS)[0])
    return serialise(lists)


def _settings(part: bytes) -> str:
    tree = parse(part)
    for setting in find(
        tree, " | ".join(["*[.//@r:*]", *(f"w:{name}" for name in _DROPPED_SETTINGS.split())])
    ):
        tree.remove(setting)
    if not find(tree, "w:compat"):
        later = (
            index
            for index, setting in enumerate(tree)
            if not setting.tag.startswith(W) or setting.tag.removeprefix(W) in _LATER_SETTINGS.split()
        )
        tree.insert(next(later, len(tree)), elements("<w:compat/>")[0])
    compatibility = find(tree, "w:compat")[0]
    for mode in find(compatibility, "w:compatSetting[@w:name = 'compatibilityMode']"):
        compatibility.remove(mode)
    compatibility.extend(elements(fill("compatibility")))
    compatibility.addprevious(elements(f"<w:footnotePr>{fill('separator-references')}</w:footnotePr>")[0])
    return serialise(tree)
