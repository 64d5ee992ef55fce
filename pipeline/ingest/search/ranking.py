"""BM25 over some of an index's sources. FTS5's own would count the others too, and so give them away."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from math import log

from pipeline.ingest.search.entries import Entry, row_of
from pipeline.ingest.search.index import Held, Index
from pipeline.ingest.search.passages import Passage
from pipeline.ingest.search.query import Sought, sought

_SATURATION, _LENGTH_BIAS = 1.2, 0.75  # BM25's usual k1 and b
_TITLE, _HEADINGS = 4, 2


def scores(
    index: Index, wanted: Iterable[Sought], originals: Sequence[Held], copies: Sequence[Held] = ()
) -> dict[int, float]:
    """By row, for those that match. `copies` are scored, but make no term seem more common."""
    lengths = [-1] * index.size
    counted = bytearray(index.size)
    total = 0
    for held in (*originals, *copies):
        each = held.lengths
        lengths[held.first : held.first + len(each)] = each
    for held in originals:
        each = held.lengths
        counted[held.first : held.first + len(each)] = b"\1" * len(each)
        total += sum(each)
    passages = counted.count(1)
    per_term = _LENGTH_BIAS * passages / (total or 1)
    openings = {held.first for held in (*originals, *copies) if held.packed}
    found: dict[int, float] = {}
    matched: set[int] = set()
    for phrase, weight, finds in wanted:
        counts = [each for each in index.counts(phrase) if lengths[each[0]] >= 0]
        # A title lifts all its page's passages, but finds only the first.
        holding = [row for row, _, headings, body in counts if body or headings or row in openings]
        spread = sum(map(counted.__getitem__, holding))
        worth = weight * log(1 + (passages - spread + 0.5) / (spread + 0.5))
        for row, title, headings, body in counts:
            often = (
                _TITLE * title + _HEADINGS * headings + body / (1 - _LENGTH_BIAS + per_term * lengths[row])
            )
            found[row] = found.get(row, 0) + worth * often / (often + _SATURATION)
        if finds:
            matched.update(holding)
    return {row: found[row] for row in matched}


def relevance(texts: Sequence[str], query: str) -> list[float]:
    """A score for each text, 0 where nothing matches: for passages that are in hand, and in no index."""
    with closing(Index()) as index:
        index.add([("", "", Entry(rows=tuple(row_of(Passage(text)) for text in texts)))])
        found = scores(index, sought(query), list(index.held.values()))
    return [found.get(row, 0) for row in range(len(texts))]
