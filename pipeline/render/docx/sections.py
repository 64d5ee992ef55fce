"""Which stretches of a report are turned sideways, for a table too wide to read upright."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from pipeline.document.tree import Block, Blocks, DataTable, Heading, Table, Target
from pipeline.document.values import as_table
from pipeline.render.docx.columns import TYPES, fits, needs
from pipeline.render.docx.shell import Shell

_FEWEST_COLUMNS = 7  # fewer than these only wrap
_SHORT_PASSAGE = 8  # blocks: it turns with its table, and leaves no page nearly empty
_SAMPLED_ROWS = 200


def stretches(blocks: Blocks, shell: Shell) -> list[tuple[bool, Blocks]]:
    """The blocks in order, in runs that are all sideways or all upright."""
    turned: list[tuple[bool, Block]] = []
    for passage in _passages(blocks):
        wide = [_is_wide(block, shell) for block in passage]
        if any(wide) and len(passage) <= _SHORT_PASSAGE:
            wide = [True] * len(passage)
        for index in reversed(range(len(passage) - 1)):
            if isinstance(passage[index], Heading | Target):
                wide[index] = wide[index + 1]
        turned += zip(wide, passage, strict=True)
    runs = groupby(turned, key=lambda pair: pair[0])
    return [(sideways, tuple(block for _, block in run)) for sideways, run in runs]


def _passages(blocks: Blocks) -> Iterator[list[Block]]:
    """Headings, and what follows them up to the next."""
    passage: list[Block] = []
    for block in blocks:
        if isinstance(block, Heading) and passage and not isinstance(passage[-1], Heading):
            yield passage
            passage = []
        passage.append(block)
    yield passage


def _is_wide(block: Block, shell: Shell) -> bool:
    if isinstance(block, DataTable) and len(block.columns) >= _FEWEST_COLUMNS:
        block = as_table(replace(block, rows=block.rows[:_SAMPLED_ROWS]))
    if not isinstance(block, Table) or len(block.aligns) < _FEWEST_COLUMNS:
        return False
    return not fits(needs(block, shell.breadth), shell.width, TYPES[1])
