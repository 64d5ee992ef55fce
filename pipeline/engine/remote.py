"""The worker's side of a cluster: what it is sent, and what it sends back."""

import hashlib
import pickle
import platform
import threading
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

import pipeline
from pipeline.engine.jobs import Job, NeedsTheClient, Outcome, encode, on_a_cluster, run_jobs

# Another release of one of these may read or write other bytes.
_LIBRARIES = (
    *("chardet", "duckdb", "liteparse", "lxml", "math-core", "merman", "msgspec", "pillow", "pygments"),
    *("pypdfium2", "pyromark", "pystemmer", "python-calamine", "resvg-py", "typst", "uharfbuzz", "xlrd"),
)
# Jobs are written to have a process to themselves, and a Dask worker may have many threads.
_one_at_a_time = threading.Lock()


class Reply(Struct, frozen=True):
    host: str
    versions: dict[str, str]
    outcomes: list[Outcome | None]  # None for a job that is handed back; empty if the versions differ


def parcel(jobs: list[Job[Any]]) -> bytes:
    """A pickle that does the jobs when it is loaded, and gives the packed Reply.

    So Dask handles only bytes: its scheduler needs no wikibake, and a worker without it fails plainly.
    """
    return pickle.dumps(_Call(versions(), pickle.dumps(jobs)))


def reply_in(data: bytes) -> Reply:
    return msgspec.msgpack.decode(data, type=Reply)


class _Call:
    def __init__(self, *arguments: object) -> None:
        self._arguments = arguments

    def __reduce__(self) -> tuple[Callable[..., bytes], tuple[object, ...]]:
        return work, self._arguments


def work(wanted: dict[str, str], jobs: bytes) -> bytes:
    """Versions are compared for every bundle, since a worker may join at any time."""
    with _one_at_a_time:
        on_a_cluster.set(True)
        same = wanted.items() <= versions().items()
        outcomes = list(map(_attempt, pickle.loads(jobs))) if same else []
    return encode(Reply(platform.node(), versions(), outcomes))


def _attempt(job: Job[Any]) -> Outcome | None:
    try:
        return run_jobs([job])[0]
    except NeedsTheClient:
        return None


@cache
def versions() -> dict[str, str]:
    """What two machines must share to make the same bytes."""
    return {
        "wikibake": pipeline.__version__,
        "wikibake's code at": _code_digest(),
        "Python": ".".join(platform.python_version_tuple()[:2]),
        **{name: _installed(name) for name in _LIBRARIES},
    }


def _code_digest() -> str:
    """A checkout moves on without a new number."""
    root, digest = Path(pipeline.__file__).parent, hashlib.sha256()
    for package in ("document", "engine", "ingest", "render", "stages"):
        for path in sorted((root / package).rglob("[!.]*"), key=Path.as_posix):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "none"
