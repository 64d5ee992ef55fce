"""Footnotes. Word allows none within another, so those are lettered, and follow their parent's text."""

from string import ascii_lowercase

from pipeline.document.tree import Blocks
from pipeline.render.docx.blocks import NOTE_STYLE, Flow
from pipeline.render.docx.context import Context
from pipeline.render.docx.inlines import InlineWriter
from pipeline.render.docx.runs import Look, mark, runs
from pipeline.render.office.package import Relationships

_NESTING = 10  # beyond any box's, so that a list in a note never shares a count with one in the text


class Footnotes:
    def __init__(self, context: Context) -> None:
        self.written: list[str] = []
        self.links = Relationships()
        self._context = context
        self._line = InlineWriter(context, self.links, self._add_inner, in_notes=True)
        self._inner: list[tuple[str, Blocks]] = []

    def add(self, blocks: Blocks) -> str:
        """Returns the run that refers to it."""
        shell, number = self._context.shell, len(self.written) + 1
        flow = Flow(self._context, self._line, (shell.width, shell.height // 2), NOTE_STYLE, _NESTING)
        self._inner = [(mark("<w:footnoteRef/>"), blocks)]
        text = ""
        for sign, note in self._inner:  # which grows as notes are found within notes
            flow.lead = sign + runs(" ")
            flow.write(note)
            text += flow.finish()
        self.written.append(f'<w:footnote w:id="{number}">{text}</w:footnote>')
        return mark(f'<w:footnoteReference w:id="{number}"/>')

    def _add_inner(self, blocks: Blocks) -> str:
        lap, position = divmod(len(self._inner) - 1, len(ascii_lowercase))
        sign = runs(ascii_lowercase[position] * (lap + 1), Look("FootnoteReference"))
        self._inner.append((sign, blocks))
        return sign
