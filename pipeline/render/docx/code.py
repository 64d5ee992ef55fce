"""A listing as a paragraph for each line, its colours held in character styles."""

from collections.abc import Iterator
from functools import lru_cache

from pipeline.document.tree import CodeBlock
from pipeline.render.docx.markup import POINT
from pipeline.render.docx.runs import PLAIN, Look, runs
from pipeline.render.docx.styles import CODE_INSET
from pipeline.render.fonts import text_width
from pipeline.render.highlight import tokens

_SIZE = 9  # of Source Code
_SHORT = 8  # lines: such a listing is not split between pages


def code_style(block: CodeBlock, width: int) -> str:
    """Smaller type keeps a wide listing, or a drawing made of letters, from wrapping."""
    longest = max(block.text.split("\n"), key=len)
    wraps = text_width(longest, _SIZE, mono=True) * POINT > width - 2 * CODE_INSET
    return "SourceCodeSmall" if wraps else "SourceCode"


def code_lines(block: CodeBlock) -> Iterator[tuple[str, bool]]:
    """Each line's runs, and whether it stays on the page of the next."""
    lines = tokens(block.text.removesuffix("\n"), block.language)
    last = len(lines) - 1
    for index, line in enumerate(lines):
        yield "".join(map(_token, line)), index < last and (last < _SHORT or index < 2 or index == last - 1)


@lru_cache(maxsize=4096)
def _token(token: tuple[str, str]) -> str:
    kind, text = token
    return runs(text, Look(f"Code{kind.title()}") if kind else PLAIN)
