"""Pictures and diagrams, sized to sit within one cell."""

from typing import TYPE_CHECKING

from pipeline.diagnostics import Place, Report
from pipeline.document.tree import Diagram, Image
from pipeline.render.model import Document
from pipeline.render.xlsx.model import Drawn

if TYPE_CHECKING:
    from pipeline.render.images import Picture

_CELL = (600, 400)  # pixels
_LOGO = (220, 56)


def of_image(report: Report, document: Document, image: Image, at: Place) -> Drawn | None:
    from pipeline.render.images import picture

    found = picture(report, document.assets[image.source], at, vector=False)
    return _fitted(found, (min(image.width or _CELL[0], _CELL[0]), _CELL[1]), image.alt) if found else None


def of_logo(report: Report, document: Document) -> Drawn | None:
    from pipeline.render.images import picture

    found = picture(report, document.assets[document.theme.logo], document.at, vector=False)
    return _fitted(found, _LOGO, "") if found else None


def of_diagram(report: Report, document: Document, diagram: Diagram) -> Drawn | None:
    from pipeline.render.diagrams import diagram_svg
    from pipeline.render.images import rasterise

    svg = diagram_svg(report, diagram, document.theme)
    return _fitted(rasterise(svg), _CELL, diagram.text) if svg else None


def _fitted(picture: "Picture", room: tuple[int, int], alt: str) -> Drawn:
    scale = min(1, room[0] / picture.width, room[1] / picture.height)
    width, height = (max(1, round(side * scale)) for side in (picture.width, picture.height))
    return Drawn(picture.data, picture.kind, width, height, alt)
