"""Problems as GitHub Actions' workflow commands, which it shows beside the lines of a pull request."""

import os
from pathlib import Path

from pipeline.diagnostics import Diagnostic

_LEVELS = {"note": "notice", "waiting": "warning", "warning": "warning", "error": "error", "usage": "error"}
_IN_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS", "").lower() == "true"


def annotation(root: Path, found: Diagnostic, title: str = "wikibake") -> str:
    """One line, whatever the message holds. The message has the place too, since the log shows only that."""
    properties = {}
    if found.at.path:
        properties["file"] = _from_the_repository(root, found.at.path)
        if found.at.line:
            properties["line"] = str(found.at.line)
    properties["title"] = title
    written = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{_LEVELS[found.severity]} {written}::{str(found).translate(_IN_TEXT)}"


def _from_the_repository(root: Path, path: str) -> str:
    """The project may be a folder within it."""
    top, root = Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve(), root.resolve()
    return (root.relative_to(top) / path).as_posix() if root.is_relative_to(top) else path
