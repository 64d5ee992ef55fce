"""Text for a slot that cannot grow or run on: titles, subtitles and footers."""

from functools import lru_cache

from msgspec.structs import replace

from pipeline.render.pptx.measure import cut, height, line_height, line_starts
from pipeline.render.pptx.model import Line, Mark, Para, Run, Runs, Shape, Slot, Text, words

_SMALLEST = 18


def fitted(
    slot: Slot, runs: Runs, suffix: str = "", *, smallest: float = _SMALLEST
) -> tuple[Shape, tuple[Mark, ...]]:
    text, marks = fitted_text(slot, runs, suffix, smallest)
    return Shape(text, slot.inner if slot.moved or not slot.reference else None, slot), marks


@lru_cache(maxsize=256)
def fitted_text(
    slot: Slot, runs: Runs, suffix: str = "", smallest: float = _SMALLEST
) -> tuple[Text, tuple[Mark, ...]]:
    """Smaller if need be. What is too long even then is cut short, and given whole to the speaker."""
    look, box = slot.levels[0], slot.inner
    if look.bullet:
        look = replace(look, bullet="", margin=0, indent=0)
    tail = (Run(suffix),) if suffix else ()

    def fits(runs: Runs) -> bool:
        return height(runs, box.width, look) <= max(box.height, line_height(runs, look))

    while look.size - 2 >= smallest and not fits(runs + tail):
        look = replace(look, size=look.size - 2)
    marks = []
    if not fits(runs + tail):
        marks = [Mark(note=words(runs)), *(Mark(note=run.note) for run in runs if run.note)]
        starts = line_starts(runs, box.width, look)
        lines = max(int(box.height / line_height(runs, look)), 1)
        length = starts[lines] if lines < len(starts) else len(words(runs))
        tail = (Run(f"…{suffix}"),)
        while length > 1 and not fits(cut(runs, [length])[0] + tail):
            space = words(runs).rfind(" ", max(length - 16, 1), length)
            length = space if space > 0 else max(length - 2, 1)
        runs = cut(runs, [length])[0]
    return Text((Line(Para(runs + tail), look),)), tuple(marks)


def fits_on_a_line(slot: Slot, runs: Runs) -> bool:
    return len(line_starts(runs, slot.inner.width, slot.levels[0])) == 1
