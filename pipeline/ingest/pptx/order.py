"""The order in which a person reads the shapes on a slide, which is seldom the order they were drawn in."""

from typing import NamedTuple

from pipeline.document.tree import Blocks

_OVERLAP = 0.1  # of a shape's size, at each edge: boxes are drawn larger than their text
_MOST_CUTS = 20


class Shape(NamedTuple):
    box: tuple[int, int, int, int]  # left, top, width, height
    blocks: Blocks


def in_reading_order(shapes: list[Shape], cuts: int = 0) -> list[Shape]:
    """Cut into bands down the slide, or else columns across it, and each of those likewise."""
    if len(shapes) > 1 and cuts < _MOST_CUTS:
        groups = _with_columns_whole(_cut(shapes, 1))
        if len(groups) == 1:
            groups = _cut(shapes, 0)
        if len(groups) > 1:
            return [shape for group in groups for shape in in_reading_order(group, cuts + 1)]
    return sorted(shapes, key=lambda shape: (shape.box[1], shape.box[0]))


def _cut(shapes: list[Shape], axis: int) -> list[list[Shape]]:
    groups: list[list[Shape]] = []
    reach = 0.0
    for shape in sorted(shapes, key=lambda shape: shape.box[axis] + _OVERLAP * shape.box[axis + 2]):
        start, size = shape.box[axis], shape.box[axis + 2]
        if not groups or start + _OVERLAP * size > reach:
            groups.append([])
            reach = start
        groups[-1].append(shape)
        reach = max(reach, start + (1 - _OVERLAP) * size)
    return groups


def _with_columns_whole(bands: list[list[Shape]]) -> list[list[Shape]]:
    """A band of labels over a band of taller boxes, one under each, is a set of headed columns."""
    result: list[list[Shape]] = []
    for band in bands:
        above = result[-1] if result else []
        is_under = len(above) == len(band) > 1 and len(_cut(above + band, 0)) == len(band)
        if is_under and min(shape.box[3] for shape in band) > 1.2 * max(shape.box[3] for shape in above):
            above += band
        else:
            result.append(band)
    return result
