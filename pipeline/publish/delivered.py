"""The files that `export --out` wrote among a project's own: ours to replace, and no one's sources."""

import json
from contextlib import suppress
from pathlib import Path

from pipeline.atomic import write_atomically
from pipeline.engine.store import digest_of

_RECORD = ".wikibake/delivered.json"


def delivered(root: Path) -> dict[str, str]:
    """Their digests by project path. A file that has been edited since is its editor's."""
    intact = {}
    with suppress(OSError, ValueError):
        for path, digest in json.loads((root / _RECORD).read_bytes()).items():
            if (root / path).is_file() and digest_of((root / path).read_bytes()) == digest:
                intact[path] = digest
    return intact


def note_delivered(root: Path, digests: dict[str, str]) -> None:
    if digests and (root / _RECORD).parent.is_dir():
        write_atomically(root / _RECORD, json.dumps(delivered(root) | digests).encode())
