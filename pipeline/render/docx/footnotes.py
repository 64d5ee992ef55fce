"""Footnotes, which have a part and relationships of their own."""

from pipeline.document.tree import Blocks
from pipeline.render.docx.blocks import NOTE_STYLE, Flow
from pipeline.render.docx.context import Context
from pipeline.render.docx.inlines import RAISED, InlineWriter
from pipeline.render.docx.runs import mark, runs
from pipeline.render.office.package import Relationships

_NESTING = 10  # beyond any box's, so that a list in a note never shares a count with one in the text


class Footnotes:
    def __init__(self, context: Context) -> None:
        self.written: list[str] = []
        self.links = Relationships()
        self._context = context
        self._line = InlineWriter(context, self.links, None)

    def add(self, blocks: Blocks) -> str:
        """Returns the runs that refer to it. A repeat is a cross-reference, which Word keeps in step."""
        if earlier := self._context.noted.get(blocks):
            code = f"NOTEREF {_bookmark(earlier)} \\f \\h"
            # A simple field, so that a program which reads the text does not run the mark into a figure.
            return f'<w:fldSimple w:instr="{code}">{runs(str(earlier), RAISED)}</w:fldSimple>'
        shell, number = self._context.shell, len(self.written) + 1
        flow = Flow(self._context, self._line, (shell.width, shell.height // 2), NOTE_STYLE, _NESTING)
        flow.lead = mark("<w:footnoteRef/>") + runs(" ")
        flow.write(blocks)
        self.written.append(f'<w:footnote w:id="{number}">{"".join(flow.finish())}</w:footnote>')
        self._context.noted[blocks] = number
        return self._context.bookmark(_bookmark(number), mark(f'<w:footnoteReference w:id="{number}"/>'))


def _bookmark(number: int) -> str:
    return f"_Ref{900_000_000 + number}"
