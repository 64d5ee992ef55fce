"""Hearing of the changes to a project's files that could matter to a build."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch
from watchdog.observers.polling import PollingObserverVFS

from pipeline.atomic import staging_path
from pipeline.engine.folder import is_hidden

POLL_SECONDS = 0.3

_READING = ("opened", "closed", "closed_no_write")
_SKILL_HOMES = (".claude", ".agents")
_MANIFEST = ("outputs", "manifest.json")
# What editors and browsers leave beside a file on their way to saving it; and a session's paid replies.
_SCRATCH = re.compile(r"(?i).*(~|\.(tmp|temp|sw[a-px]|part|crdownload|journal\.json)|___jb_\w+___)|#.*#|4913")


class Change(NamedTuple):
    path: str  # as the project knows it
    ours: bool  # a wikibake wrote it, here or in another terminal


class Watcher:
    """Calls `on_change` from a thread of its own."""

    def __init__(self, on_change: Callable[[Change], None], say: Callable[[str], None], poll: bool) -> None:
        self._on_change, self._say, self._poll = on_change, say, poll
        self._observers: dict[bool, BaseObserver] = {}  # by whether it polls
        self._watches: dict[tuple[str, Path, int], tuple[BaseObserver, ObservedWatch]] = {}

    def follow(self, folders: dict[str, Path]) -> bool:
        """Watch just these: the project under "", and others by name. True if any is newly watched."""
        wanted = set()
        for name, folder in folders.items():
            with suppress(OSError):
                wanted.add((name, folder, folder.stat().st_ino))
        for gone in self._watches.keys() - wanted:
            observer, watch = self._watches.pop(gone)
            with suppress(KeyError):
                observer.unschedule(watch)
        for key in (new := wanted - self._watches.keys()):
            self._watches[key] = self._schedule(_Handler(key[0], key[1], self._on_change), self._poll)
        return bool(new)

    def close(self) -> None:
        for observer in self._observers.values():
            observer.stop()

    def _schedule(self, handler: "_Handler", poll: bool) -> tuple[BaseObserver, ObservedWatch]:
        if poll not in self._observers:
            self._observers[poll] = (
                PollingObserverVFS(os.stat, self._list, polling_interval=POLL_SECONDS) if poll else Observer()
            )
            self._observers[poll].start()
        observer = self._observers[poll]
        try:
            return observer, observer.schedule(handler, str(handler.folder), recursive=True)
        except OSError as error:
            if poll:
                raise
            self._say(f"{handler.folder} sends no events ({error.strerror}), so it is polled")
            return self._schedule(handler, poll=True)

    @staticmethod
    def _list(folder: str | None) -> Iterator[os.DirEntry[str]]:
        """Polling .git or a virtual environment would take longer than all the rest."""
        entries = list(os.scandir(folder))
        if not any(entry.name == "pyvenv.cfg" for entry in entries):
            yield from (entry for entry in entries if _visible(entry.name))


class _Handler(FileSystemEventHandler):
    def __init__(self, name: str, folder: Path, on_change: Callable[[Change], None]) -> None:
        self.name, self.folder, self.on_change = name, folder, on_change

    def on_any_event(self, event: FileSystemEvent) -> None:
        if event.event_type in _READING or (
            event.is_directory and event.event_type in ("modified", "attrib")
        ):
            return
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        ours = len(paths) == 2 and paths[0] == staging_path(paths[1])
        for path in paths:
            if path.is_relative_to(self.folder) and self._matters(path, event):
                self.on_change(Change((self.name / path.relative_to(self.folder)).as_posix(), ours))

    def _matters(self, path: Path, event: FileSystemEvent) -> bool:
        parts = path.relative_to(self.folder).parts
        if not self.name and parts[:1] == ("outputs",):
            return parts in (_MANIFEST, _MANIFEST[:1]) and not path.exists()
        return all(map(_visible, parts)) and (event.is_directory or not _SCRATCH.fullmatch(path.name))


def changed_at(path: Path) -> float:
    """A file that is gone changed its folder as it went."""
    for each in (path, *path.parents):
        with suppress(OSError):
            return each.stat().st_mtime
    return 0


def _visible(name: str) -> bool:
    return name in _SKILL_HOMES or not is_hidden(name)
