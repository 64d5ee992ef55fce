"""Whether a figure occurs in a text, allowing for spelling, rounding, scales and units."""

from pipeline.sessions.figures.ledger import Ledger, stated
from pipeline.sessions.figures.reading import Figure
from pipeline.sessions.figures.vocabulary import as_seen

__all__ = ["Figure", "Ledger", "as_seen", "stated"]
