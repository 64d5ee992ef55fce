"""A recipe made from a command line."""

import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import msgspec

from pipeline.document.anchors import file_of
from pipeline.recipe.load import find_root
from pipeline.recipe.schema import Recipe

_GLOB = re.compile(r"[*?]")


def improvise(
    here: Path, sources: Sequence[str], formats: Sequence[str], *, title: str, prompt: str, skill: str
) -> tuple[Path, str, Recipe]:
    """The project that holds the sources, a name for the outputs, and the recipe."""
    paths = {source: Path(os.path.abspath(source)) for source in sources if _is_path(source)}  # noqa: PTH100
    fixed = [Path(*takewhile(_is_literal, path.parts)) for path in paths.values()]
    common = Path(os.path.commonpath(fixed)) if fixed else here
    root = here
    if not common.is_relative_to(here):
        folder = common if common.is_dir() else common.parent
        root = find_root(folder) or folder
    selectors = [
        {"path": paths[source].relative_to(root).as_posix()} if source in paths else {"page": source}
        for source in sources
    ]
    name = title or ((common.name if common.is_dir() else common.stem) if fixed else sources[0])
    name = re.sub(r"[^\w.]+", "-", name).strip("-.")[:60] or "export"
    if any((root / "recipes" / f"{name}{suffix}").exists() for suffix in (".yaml", ".yml")):
        name += "-export"
    sessions = [{"id": "text", "prompt": prompt, "skill": skill}] if prompt or skill else []
    outputs = [{"format": kind} for kind in formats]
    fields = {"title": title, "sources": selectors, "sessions": sessions, "outputs": outputs}
    return root, name, msgspec.convert(fields, Recipe)


def _is_literal(part: str) -> bool:
    return not _GLOB.search(part)


def _is_path(source: str) -> bool:
    """Anything else is the name of a page."""
    return os.path.lexists(source) or bool(re.search(r"[*?/\\]|\.[A-Za-z]{2,7}$", file_of(source)))
