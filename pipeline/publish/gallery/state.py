"""What the gallery shows. It is published with the outputs, so it holds nothing that they may not."""

from typing import Any, Literal

from pipeline.publish.manifest import Record

VERSION = 1


class Notice(Record, frozen=True, kw_only=True):
    severity: Literal["note", "warning", "waiting", "error"]
    path: str = ""
    line: int = 0
    message: str
    hint: str = ""


class Excerpt(Record, frozen=True, kw_only=True):
    """A Markdown file for reading. A node is text, or `[tag, attributes, *nodes]`."""

    nodes: list[Any]
    whole: bool


class Artifact(Record, frozen=True, kw_only=True):
    id: str
    kind: str
    title: str
    file: str  # the one to open, relative to outputs/<recipe>/
    files: int
    size_bytes: int
    created_at: str
    digest: str  # of all its files
    skill: str = ""
    sources: tuple[str, ...] = ()  # the first few
    source_count: int = 0
    reason: str = ""  # why it was last made
    excerpt: Excerpt | None = None


class Session(Record, frozen=True, kw_only=True):
    id: str
    item: str = ""
    state: Literal["written", "stale", "failed", "waiting"]
    reason: str = ""  # why it is stale, or why it last ran
    model: str = ""
    skill: str = ""
    tokens: int = 0
    dollars: float | None = None
    checks: dict[str, int]


class Recipe(Record, frozen=True, kw_only=True):
    name: str
    saved: bool = True  # it has a file in recipes/
    failed: bool = False  # its artifacts are those of the last good build
    unreadable: bool = False  # it failed because its file has a mistake
    paid: bool = False  # a session ran in the build that `notices` are from
    artifacts: tuple[Artifact, ...] = ()
    sessions: tuple[Session, ...] = ()
    notices: tuple[Notice, ...] = ()


class State(Record, frozen=True, kw_only=True):
    version: int = VERSION
    recipes: tuple[Recipe, ...] = ()
    notices: tuple[Notice, ...] = ()  # those of no one recipe
