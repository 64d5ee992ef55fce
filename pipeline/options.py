"""What the user asked of one build."""

from msgspec import Struct


class Options(Struct, frozen=True, kw_only=True):
    formats: tuple[str, ...] = ()  # only these outputs; empty for all
    model: tuple[str, ...] = ()
    locked: bool = False
    keep_stale: bool = False
    refresh: bool = False
    dry_run: bool = False
    strict: bool = False
    batch: bool = False
    archive: bool = False
