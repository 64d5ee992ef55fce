"""Reading part of a file that may be too large to load, such as one member of an archive."""

from pathlib import Path
from typing import BinaryIO

from pipeline.diagnostics import Place, problem
from pipeline.engine.core import Reads
from pipeline.engine.files import file_digest


def opened(reads: Reads, path: str) -> BinaryIO:
    """The digest is recorded first, so a file that is saved meanwhile is read again by the next build."""
    if reads.ask(file_digest, path) is None or (disk := reads.engine.folder.locate(path)) is None:
        raise problem(Place(path), "there is no such file")
    return Path(disk).open("rb")
