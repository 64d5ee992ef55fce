"""The page's switches. They are one person's choices, so they are kept with the user and not the project."""

from pathlib import Path

import msgspec
from platformdirs import user_config_path

from pipeline.atomic import write_atomically
from pipeline.engine.store import digest_of
from pipeline.publish.manifest import Record


class Config(Record, frozen=True, kw_only=True):
    show_user_global_skills: bool


def recall(root: Path) -> Config | None:
    try:
        return msgspec.json.decode(_path(root).read_bytes(), type=Config)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def remember(root: Path, config: Config) -> None:
    record = {"version": 1, "project": ascii(str(root))[1:-1], **msgspec.to_builtins(config)}
    write_atomically(_path(root), msgspec.json.format(msgspec.json.encode(record)), durable=True)


def _path(root: Path) -> Path:
    return user_config_path("wikibake") / "projects" / f"{digest_of(bytes(root))[:16]}.json"
