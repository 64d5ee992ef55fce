"""What a page is for, by the conventions of Obsidian vaults, llm-wikis and repositories."""

import posixpath
import re

_TEMPLATES = re.compile(r"(?i)(?:[^/]+/)?[\W\d_]*(?:templates?|模板)(?=/)")
_PAPERWORK = re.compile(
    r"(?i)(?:agents|claude|gemini|readme|changelog|contributing|licen[cs]e|notice|security|code_of_conduct)"
    r"(?:[._-][a-z]{2}(?:[_-][a-z]{2})?)?"
)


def templates_folder(path: str) -> str:
    """The folder of templates that holds it, if one does."""
    found = _TEMPLATES.match(path)
    return found[0] if found and not path.startswith("wiki/") else ""


def is_note(path: str) -> bool:
    """Whether its owner wrote it to be read: it is neither raw material nor a template."""
    return not path.startswith("raw/") and not templates_folder(path)


def is_paperwork(path: str) -> bool:
    """Whether it is about the repository, or is addressed to an agent."""
    return bool(_PAPERWORK.fullmatch(posixpath.splitext(path)[0]))
