"""PowerPoint: the tree is planned as slides for a template, and the slides are added to it as XML."""

from lxml import etree  # type: ignore[import-untyped]

from pipeline.diagnostics import Report, problem
from pipeline.render.model import Document
from pipeline.render.office.fonts import fonts
from pipeline.render.office.package import CORE, CORE_RELATIONSHIP, CORE_TYPE, core_properties, escape
from pipeline.render.office.template import open_template
from pipeline.render.pptx.deck import plan
from pipeline.render.pptx.drawing import TABLE_STYLE, Deck, Drawing
from pipeline.render.pptx.fragments import NAMESPACES, extent, fill, solid
from pipeline.render.pptx.master import own_template, theme_xml
from pipeline.render.pptx.model import Box
from pipeline.render.pptx.package import SLIDE, Element, Package
from pipeline.render.pptx.slots import find, find_all
from pipeline.render.pptx.template import Palette, Template
from pipeline.render.pptx.text import Typist

_FIRST_SLIDE_ID = 256
_NOTES = 'type="body" idx="1"'
_P, _R = (f"{{{NAMESPACES[prefix]}}}" for prefix in "pr")


def render(report: Report, document: Document) -> bytes:
    package, template = _open(report, document)
    slides = plan(report, document, template)
    parts = [SLIDE.format(number) for number in range(1, len(slides) + 1)]
    targets: dict[str, str] = {}
    for part, slide in zip(reversed(parts), reversed(slides), strict=True):
        targets |= {mark.anchor: part for mark in slide.marks if mark.anchor}
    scripts = fonts(document)
    deck = Deck(
        document,
        package,
        template.palette,
        Typist(scripts, template.palette.link),
        scripts.right_to_left,
        targets,
    )
    notes_master = package.target(package.main, "notesMaster") or _add_notes_master(
        package, document, template
    )
    links = []
    for number, (part, slide) in enumerate(zip(parts, slides, strict=True), 1):
        drawing = Drawing(deck, part)
        links.append(package.add(package.main, "slide", part, drawing.slide(slide, number)))
        if notes := [*(mark.note for mark in slide.marks if mark.note), *drawing.notes]:
            name = f"ppt/notesSlides/notesSlide{number}.xml"
            package.add(part, "notesSlide", name, _notes(notes))
            package.link(name, "notesMaster", notes_master)
            package.link(name, "slide", part)
    _list_slides(package, links, package.link(package.main, "notesMaster", notes_master))
    _add_table_style(package, template.palette)
    for kind, fragment in (("presProps", "properties"), ("viewProps", "view")):
        if not package.target(package.main, kind):
            package.add(package.main, kind, f"ppt/{kind}.xml", fill(fragment))
    package.add("", CORE_RELATIONSHIP, CORE, core_properties(document), CORE_TYPE)
    return package.zipped()


def _open(report: Report, document: Document) -> tuple[Package, Template]:
    if document.template is None:
        package = own_template(report, document)
        return package, Template(package, document.at)
    if document.theme.logo:
        report.note(
            document.at, "the deck takes its logo, colours and fonts from its template, not from `theme:`"
        )
    parts = open_template(document, "pptx")
    try:
        package = Package.without_slides(parts)
        return package, Template(package, document.at)
    except (ValueError, KeyError, etree.XMLSyntaxError) as error:
        hint = "open it in PowerPoint and save it again"
        raise problem(document.at, f"the pptx template is damaged ({error})", hint) from error


def _notes_tree(paragraphs: str, image: str = "", text: str = "") -> str:
    fields = {"look": text, "body": "<a:bodyPr/>", "styles": "", "paragraphs": paragraphs}
    body = fill("placeholder", id=3, name="Notes", reference=_NOTES, **fields)
    return fill("tree", shapes=fill("slide-image", look=image) + body)


def _notes(notes: list[str]) -> str:
    lines = [line for note in dict.fromkeys(notes) for line in note.split("\n")]
    return fill("notes", tree=_notes_tree("".join(fill("plain", text=escape(line)) for line in lines)))


def _add_notes_master(package: Package, document: Document, template: Template) -> str:
    image = Box(54, 54, 432, min(432 * template.slide.height / template.slide.width, 330))
    text = Box(54, image.bottom + 24, 432, 640 - image.bottom)
    tree = _notes_tree("<a:p/>", *(fill("geometry", extent=extent(box)) for box in (image, text)))
    name = package.free_name("ppt/notesMasters/notesMaster{}.xml")
    package.add(
        package.main, "notesMaster", name, fill("notes-master", tree=tree, colour_map=fill("colour-map"))
    )
    package.add(name, "theme", package.free_name("ppt/theme/theme{}.xml"), theme_xml(document))
    return name


def _list_slides(package: Package, slides: list[str], notes_master: str) -> None:
    root = package.tree(package.main)
    # Sections and custom shows are lists of the template's sample slides.
    sections = [ext for ext in find_all(root, "p:extLst/p:ext") if ext.find("{*}sectionLst") is not None]
    lists = [
        found
        for name in ("notesMasterIdLst", "sldIdLst", "custShowLst")
        for found in find_all(root, f"p:{name}")
    ]
    for stale in (*sections, *lists):
        if (parent := stale.getparent()) is not None:
            parent.remove(stale)
    root.attrib.pop("firstSlideNum", "")
    notes: Element = etree.Element(f"{_P}notesMasterIdLst")
    etree.SubElement(notes, f"{_P}notesMasterId", {f"{_R}id": notes_master})
    root.insert(1, notes)
    listed = etree.Element(f"{_P}sldIdLst")
    root.insert(2 + (find(root, "p:handoutMasterIdLst") is not None), listed)
    for number, link in enumerate(slides, _FIRST_SLIDE_ID):
        etree.SubElement(listed, f"{_P}sldId", {"id": str(number), f"{_R}id": link})
    package.store(package.main, root)


def _add_table_style(package: Package, palette: Palette) -> None:
    name = package.target(package.main, "tableStyles") or "ppt/tableStyles.xml"
    if name not in package.parts:
        package.add(package.main, "tableStyles", name, fill("table-styles", style=TABLE_STYLE))
    styles = package.tree(name)
    styles[:] = [style for style in styles if style.get("styleId") != TABLE_STYLE]
    rule = fill("rule-on-dark" if palette.dark else "rule", paper=palette.paper)
    colours = {"ink": palette.ink, "paper": palette.paper, "rule": rule, "strong": solid(palette.strong)}
    styles.append(etree.fromstring(fill("table-style", style=TABLE_STYLE, **colours)))
    package.store(name, styles)
