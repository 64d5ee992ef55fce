"""Where slides break: as few as hold the atoms, evenly filled, and parted where it hurts least."""

import math
from collections.abc import Callable

from pipeline.render.pptx.setting import FORCED, Atom, stacked, step

MOST_INK = 380  # ems of running text on a slide: some 130 words, or as many ideographs as ems

_EASY_INK = 280  # past this a slide begins to be a wall of text
_CROWDED = 0.9  # the cost, in slides, of one with the most ink
_UNEVEN = 0.9  # and of an empty one


def pack(
    atoms: list[Atom],
    height: float,
    *,
    otherwise: Callable[[list[Atom]], bool] | None = None,
) -> list[list[Atom]]:
    """`otherwise` tells whether atoms too tall to stack fit on a slide in some other way."""
    easy = sum(atom.ink for atom in atoms) <= _EASY_INK and all(atom.hold != FORCED for atom in atoms)
    if atoms and easy and stacked(atoms) <= height:
        return [atoms]
    costs = [0.0] + [math.inf] * len(atoms)
    starts = [0] * (len(atoms) + 1)
    steps = [step(last, atom) for last, atom in zip([None, *atoms], atoms, strict=False)]
    for start, first in enumerate(atoms):
        base = costs[start] + 1 + (max(first.hold, 0) if start else 0)
        used, ink = step(None, first), first.ink
        for end in range(start + 1, len(atoms) + 1):
            full = min(max(used / height, ink / _EASY_INK), 1)
            crowding = max(ink - _EASY_INK, 0) / (MOST_INK - _EASY_INK)
            if (cost := base + _UNEVEN * (1 - full) ** 2 + _CROWDED * crowding**2) < costs[end]:
                costs[end], starts[end] = cost, start
            if end == len(atoms) or atoms[end].hold == FORCED:
                break
            used += steps[end]
            ink += atoms[end].ink
            if ink > MOST_INK or (used > height and not (otherwise and otherwise(atoms[start : end + 1]))):
                break
    slides, end = [], len(atoms)
    while end:
        slides.append(atoms[starts[end] : end])
        end = starts[end]
    return slides[::-1]


def halve(atoms: list[Atom]) -> int:
    """Where to turn from one column to the other."""
    tops = [0.0]
    for last, atom in zip([None, *atoms], atoms, strict=False):
        tops.append(tops[-1] + step(last, atom))

    def cost(at: int) -> float:
        return abs(tops[at] / tops[-1] - 0.505) + (atoms[at].hold > 0.3)

    return min(range(1, len(atoms)), key=cost, default=1)
