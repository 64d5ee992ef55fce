"""Tables with merged cells, as the plain grid that the tree has: each value stays under its header."""

from collections.abc import Sequence

from msgspec import Struct

from pipeline.diagnostics import Place, problem
from pipeline.document.flow import joined
from pipeline.document.tree import Align, Inlines, Row, Table

MOST_SPAN = 100
MOST_CELLS = 5_000_000


class Cell(Struct, gc=False):
    content: Inlines
    across: int = 1
    down: int = 1
    align: Align = ""


def table_of(rows: Sequence[Sequence[Cell]], heads: int, caption: Inlines, at: Place) -> Table:
    """A row lists only the cells that begin in it. The first `heads` rows become one header.

    A cell merged downwards is repeated in each row; one merged across is followed by empty ones.
    """
    grid = _spread(rows, at)
    columns = range(max(max(row, default=0) for row in grid) + 1)
    _check_size(len(grid) * len(columns), at)
    body: list[Row] = [
        tuple(row[n].content if n in row and row[n] is not row.get(n - 1) else () for n in columns)
        for row in grid[heads:]
    ]
    head = tuple(_stacked([row[n] for row in grid[:heads] if n in row]) for n in columns) if heads else ()
    aligns = [cell.align for cell in rows[-1]] if len(rows[-1]) == len(columns) else [""] * len(columns)
    return Table(tuple(aligns), head, tuple(body), caption, at=at)  # type: ignore[arg-type]


def _spread(rows: Sequence[Sequence[Cell]], at: Place) -> list[dict[int, Cell]]:
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    covered = 0
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            across = min(max(cell.across, 1), MOST_SPAN)
            for row in grid[number : number + max(cell.down, 1)]:
                covered += across
                for offset in range(across):
                    row.setdefault(column + offset, cell)
            _check_size(covered, at)
    return grid


def _check_size(cells: int, at: Place) -> None:
    if cells > MOST_CELLS:
        raise problem(at, f"has a table of more than {MOST_CELLS:,} cells", "save the table as CSV")


def _stacked(cells: list[Cell]) -> Inlines:
    """`2024` over `Q1` is `2024 Q1`."""
    contents = dict.fromkeys(cell.content for cell in cells if cell.content)
    return joined([inline for content in contents for inline in (" ", *content)][1:])
