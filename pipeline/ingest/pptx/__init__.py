"""A PowerPoint deck as a page: each slide is a section, at the place `slide=N`."""

from zipfile import BadZipFile

from pipeline.diagnostics import Report
from pipeline.document.anchors import Anchors, slug
from pipeline.document.text import plain
from pipeline.document.tree import Block, Callout, Heading, Page, Target
from pipeline.ingest.office.package import P, R, opened
from pipeline.ingest.pptx.slide import Layouts, Slide
from pipeline.ingest.titles import titled


def pptx_page(report: Report, path: str, data: bytes) -> Page:
    with opened(report, path, data, "PowerPoint", f"{P}presentation") as main:
        at, anchors, layouts = main.package.at, Anchors(path), Layouts()
        blocks: list[Block] = []
        title, hidden = "", []
        for count, listed in enumerate(main.root.iterfind(f"{P}sldIdLst/{P}sldId"), 1):
            if (part := main.part(listed.get(f"{R}id"))) is None:
                raise BadZipFile(f"slide {count} is missing")
            if part.root.get("show") in ("0", "false"):
                hidden.append(str(count))
                continue
            slide = Slide(part, layouts)
            heading, content = slide.read()
            if not blocks and slide.is_cover:
                title = plain(heading)
            blocks.append(Target(f"{path}#slide={count}"))
            if heading or content:  # or it would seem to belong to the slide before
                heading = heading or (f"Slide {count}",)
                blocks += (Heading(2, heading, anchors.new(slug(plain(heading))), at), *content)
            if (notes := part.related("notesSlide")) and (said := Slide(notes, layouts).notes()):
                blocks.append(Callout("note", ("Speaker notes",), said, at=at))
        if hidden:
            report.note(at, f"hidden slides are left out: {', '.join(hidden)}", "unhide them to use them")
        return titled(report, path, title, tuple(blocks), main.package.pictures)
