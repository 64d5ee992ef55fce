"""Footnotes, which have a part and relationships of their own."""

from pipeline.document.tree import Blocks
from pipeline.render.docx.blocks import NOTE_STYLE, Flow
from pipeline.render.docx.context import Context
from pipeline.render.docx.inlines import InlineWriter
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
        """Returns the run that refers to it."""
        shell, number = self._context.shell, len(self.written) + 1
        flow = Flow(self._context, self._line, (shell.width, shell.height // 2), NOTE_STYLE, _NESTING)
        flow.lead = mark("<w:footnoteRef/>") + runs(" ")
        flow.write(blocks)
        self.written.append(f'<w:footnote w:id="{number}">{"".join(flow.finish())}</w:footnote>')
        return mark(f'<w:footnoteReference w:id="{number}"/>')
