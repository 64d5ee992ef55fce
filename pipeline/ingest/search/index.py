"""Which passages hold a term: an FTS5 table, and which source each run of its rows belongs to."""

import sqlite3
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipeline.ingest.search.entries import Entry

# A file that a crash left half written is never opened again, so it needs no journal.
_SCHEMA = """
    pragma journal_mode = off;
    pragma synchronous = off;
    create virtual table if not exists passages
        using fts5(title, headings, body, content='', columnsize=0, tokenize="ascii tokenchars '.+#'");
    create virtual table if not exists occurrences using fts5vocab(passages, instance);
    create table if not exists sources
        (source text primary key, digest text, first int, lengths blob, names text);
"""
_COLUMNS = ("title", "headings", "body")
_COUNTS = """
    select doc, sum(col = 'title'), sum(col = 'headings'), sum(col = 'body')
    from occurrences where term = ? group by doc
"""

# A row, and how often its title, its headings and its body hold something.
Counts = tuple[int, int, int, int]


class Held(NamedTuple):
    digest: str
    first: int  # its first passage's row; the rest follow
    packed: bytes
    names: str  # a line each

    @property
    def lengths(self) -> "array[int]":
        return array("I", self.packed)


class Index:
    """Rows are only ever added. Those of a replaced source stay, owned by nothing, until a fresh start."""

    def __init__(self, file: Path | str = ":memory:") -> None:
        self._db = sqlite3.connect(file)
        try:
            self._db.executescript(_SCHEMA)
            self.size: int = self._db.execute("pragma user_version").fetchone()[0]
            self.held = {row[0]: Held._make(row[1:]) for row in self._db.execute("select * from sources")}
        except sqlite3.DatabaseError:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def unowned(self) -> int:
        return self.size - sum(len(held.packed) for held in self.held.values()) // array("I").itemsize

    def add(self, entries: Iterable[tuple[str, str, Entry]]) -> None:
        """Each is a source, its entry's digest, and the entry."""
        with self._db:
            for source, digest, entry in entries:
                lengths = array("I", [row.length for row in entry.rows])
                held = self.held[source] = Held(digest, self.size, lengths.tobytes(), "\n".join(entry.names))
                self._db.execute("insert or replace into sources values (?, ?, ?, ?, ?)", (source, *held))
                self._db.executemany(
                    "insert into passages (rowid, title, headings, body) values (?, ?, ?, ?)",
                    (
                        (at, entry.title_terms, row.headings, row.body)
                        for at, row in enumerate(entry.rows, self.size)
                    ),
                )
                self.size += len(lengths)
            self._db.execute(f"pragma user_version = {self.size}")

    def forget(self, sources: Iterable[str]) -> None:
        with self._db:
            for source in sources:
                del self.held[source]
                self._db.execute("delete from sources where source = ?", (source,))

    def counts(self, phrase: str) -> list[Counts]:
        """Of one term, or of several in a row, which count once in a column."""
        if " " not in phrase:
            return self._db.execute(_COUNTS, (phrase,)).fetchall()
        ask = "select rowid from passages where passages match ?"
        # No term holds a quotation mark.
        title, headings, body = (
            {row for (row,) in self._db.execute(ask, (f'{column}: "{phrase}"',))} for column in _COLUMNS
        )
        return [(row, row in title, row in headings, row in body) for row in title | headings | body]
