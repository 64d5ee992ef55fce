"""Refusing a PDF that would not fit in memory. Typst holds every page at once, and aborts if it runs out."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from pipeline.diagnostics import problem
from pipeline.document.tree import Blocks, Callout, DataTable, List, Quote, Table
from pipeline.render.model import Document

MOST_MEMORY = 8 * 10**9
_SHARE = 0.85  # of the machine's memory
# Bytes of memory, fitted to Typst's peak on prose, tables, lists and a real wiki.
_FOR_A_BYTE = 250  # of the tree, packed
_FOR_A_CELL = 14_000  # or a list item
_FOR_A_PIXEL = 5
_WEASYPRINT = 5  # times as much
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Limit:
    """Checks the text when it is made, before any work, and each picture as its size becomes known."""

    def __init__(self, document: Document) -> None:
        self._at = document.at
        self._most = min(MOST_MEMORY, _machine() * _SHARE)
        self._needed = 0
        cells = sum(_cells(page.blocks) for page in document.pages)
        size = sum(len(msgspec.msgpack.encode(page.blocks)) for page in document.pages)
        text = size * _FOR_A_BYTE + cells * _FOR_A_CELL
        self._add(text if document.css is None else text * _WEASYPRINT)

    def add_pixels(self, pixels: int) -> None:
        self._add(pixels * _FOR_A_PIXEL)

    def _add(self, size: int) -> None:
        self._needed += size
        if self._needed > self._most:
            raise problem(
                self._at,
                f"the PDF is too large: it would take {self._needed / 1e9:.1f} GB of memory or more, "
                f"and the limit is {self._most / 1e9:.1f} GB",
                "split the sources among several recipes; xlsx suits long tables, and site many pages",
            )


def _cells(blocks: Blocks) -> int:
    count = 0
    for block in blocks:
        match block:
            case Table(aligns=columns, rows=rows):
                count += len(columns) * len(rows)
            case DataTable():
                count += len(block.columns) * len(block.rows)
            case List(items):
                count += sum(1 + _cells(item.blocks) for item in items)
            case Quote() | Callout():
                count += 1 + _cells(block.blocks)
    return count


def _machine() -> float:
    """The least of the machine's memory, its container's, and this process's allowance."""
    if sys.platform == "win32":
        return float("inf")
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(Path(path).read_bytes()))
    return min(limit for limit in limits if limit > 0)
