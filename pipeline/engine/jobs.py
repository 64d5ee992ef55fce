"""Jobs: pure, picklable CPU work, and the executor that runs it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Concatenate, Generic, NamedTuple, ParamSpec, Self, TypeVar

import msgspec

from pipeline.diagnostics import Diagnostic, Place, Report, explain_failure

if TYPE_CHECKING:
    from concurrent.futures import Executor

P = ParamSpec("P")
T_co = TypeVar("T_co", covariant=True)

_pack = msgspec.msgpack.Encoder().encode
on_a_cluster = ContextVar("on_a_cluster", default=False)


class Job(Generic[T_co]):
    """`function(report, *arguments)`, to be run in any process: it touches no project file.

    `seconds` is a rough guess. Small jobs travel together, and too few to repay a process stay here.
    """

    def __init__(
        self,
        at: Place,
        seconds: float,
        function: Callable[Concatenate[Report, P], T_co],
        *arguments: P.args,
        **named: P.kwargs,
    ) -> None:
        self.at, self.seconds = at, seconds
        self.function, self.arguments, self.named = function, arguments, named
        self.may_leave = True

    def confidential(self, truly: bool = True) -> Self:
        """Its arguments may hold what no output shows, so it is never sent to a cluster."""
        self.may_leave = not truly
        return self


class NeedsTheClient(BaseException):
    """Not an Exception, so that no handler within the job takes it for a failure."""


class ClusterFailure(BaseException):
    """Ends the build. Not an Exception, or a rule or a model would take it for the fault of one file."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


def only_on_the_client() -> None:
    """Call before using what differs between machines, such as fonts: a cluster hands the job back."""
    if on_a_cluster.get():
        raise NeedsTheClient


class Outcome(NamedTuple):
    data: bytes | None  # None if the work failed
    diagnostics: tuple[Diagnostic, ...]


def encode(value: object) -> bytes:
    """Bytes stand for themselves, so that a rendered file's digest is that file's SHA-256."""
    return value if isinstance(value, bytes) else _pack(value)


def run_jobs(jobs: list[Job[Any]]) -> list[Outcome]:
    outcomes = []
    for job in jobs:
        report = Report()
        try:
            data = encode(job.function(report, *job.arguments, **job.named))
            outcomes.append(Outcome(data, tuple(report.diagnostics)))
        except Exception as error:
            outcomes.append(Outcome(None, (*report.diagnostics, *explain_failure(error, job.at))))
    return outcomes


def cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def process_pool(workers: int) -> Executor:
    import multiprocessing
    import threading
    from concurrent.futures import ProcessPoolExecutor

    # Forking saves a tenth of a second, but is only safe while no other thread may hold a lock.
    alone = sys.platform == "linux" and len(os.listdir("/proc/self/task")) == threading.active_count() == 1  # noqa: PTH208
    context = multiprocessing.get_context("fork" if alone else "spawn")
    return ProcessPoolExecutor(workers, context, initializer=_follow_parent)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and die with it."""
    import multiprocessing
    import signal
    import threading

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
