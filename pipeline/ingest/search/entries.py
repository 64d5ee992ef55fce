"""What the index holds of one source. The engine keeps it, so a source is cut up only when it changes."""

import posixpath
import re
from itertools import islice

import msgspec
from msgspec import Struct

from pipeline.diagnostics import Place, Report
from pipeline.document.tree import Blocks, DataTable, Page
from pipeline.engine import Job, Reads, rule
from pipeline.engine.jobs import encode
from pipeline.ingest.pages import page, suffix
from pipeline.ingest.search.passages import Passage, passages, some_rows
from pipeline.ingest.search.terms import characters, terms

FIRST_ROWS, MOST_ROWS = 2_000, 20_000
_BYTES_PER_SECOND = 5e6
# A link's target within the project, and the tags that stand for styles, are not what a reader sees.
_UNSEEN = re.compile(r"\]\((?!<?https?:)[^)\n]*\)|</?(?:br|em|strong|su[bp]|u|del|mark|kbd)>")


class Row(Struct, frozen=True, array_like=True, gc=False):
    """The terms of one passage, parted by spaces."""

    headings: str
    body: str
    length: int


class Entry(Struct, frozen=True, array_like=True):
    """A private page's has no rows and no names."""

    title: str = ""
    names: tuple[str, ...] = ()  # the terms of its title and of each alias, if it has aliases
    title_terms: str = ""
    passages: tuple[Passage, ...] = ()
    rows: tuple[Row, ...] = ()


@rule(quiet=True)
def entry(reads: Reads, source: str) -> Entry | Job[Entry]:
    if (parsed := reads.ask(page, source)).private:
        return Entry()
    # Pickling a tree would cost more than all the work on it.
    data = encode(Page(source, parsed.title, parsed.blocks, parsed.properties, parsed.tags, parsed.aliases))
    return Job(Place(source), len(data) / _BYTES_PER_SECOND, _entry, data).confidential()


def _entry(report: Report, data: bytes) -> Entry:
    parsed = msgspec.msgpack.decode(data, type=Page)
    names = [parsed.title, *parsed.aliases]
    if "#" not in suffix(parsed.path):  # or else it is one conversation of many in the file
        names.append(posixpath.splitext(posixpath.basename(parsed.path))[0])
    found = tuple(passages(parsed, _telling_rows)) or (Passage(""),)
    return Entry(
        parsed.title,
        tuple(" ".join(terms(name)) for name in (parsed.title, *parsed.aliases)) if parsed.aliases else (),
        " ".join(dict.fromkeys(_indexed(name)[0] for name in names)),
        found,
        tuple(map(row_of, found)),
    )


def row_of(passage: Passage) -> Row:
    return Row(_indexed(passage.headings)[0], *_indexed(_UNSEEN.sub(" ", passage.text)))


def _indexed(text: str) -> tuple[str, int]:
    """Single characters come last, where they break no phrase."""
    found = terms(text)
    return " ".join((*found, *characters(text))), len(found)


def _telling_rows(table: DataTable) -> Blocks:
    """The first rows, and then those that bring a text not yet seen: every region, but not every sale."""
    if len(table.rows) <= FIRST_ROWS:
        return (table,)
    texts = [index for index, column in enumerate(table.columns) if column.kind == "text"]
    seen: set[object] = set()

    def is_new(cells: list[object]) -> bool:
        before = len(seen)
        seen.update(cells)
        return len(seen) > before

    rows = (row for n, row in enumerate(table.rows) if is_new([row[at] for at in texts]) or n < FIRST_ROWS)
    return (some_rows(table, islice(rows, MOST_ROWS)),)
