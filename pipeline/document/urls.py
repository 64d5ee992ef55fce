"""Telling addresses outside the project from paths within it, and safe ones from the rest."""

import re

from pipeline.document.tree import Inlines, Link, PageLink

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?! )|//", re.IGNORECASE)
_SAFE = frozenset({"http", "https", "mailto", "tel", "sms", "ftp", "ftps"})


def is_address(target: str) -> bool:
    return _SCHEME.match(target) is not None


def safe(url: str) -> str | None:
    """The address as an output may hold it; None if following it could run or open something."""
    found = _SCHEME.match(url)
    if found is None or (found[1] and found[1].lower() not in _SAFE):
        return None
    return re.sub(r"\s", "%20", url if found[1] else f"https:{url}")


def link(target: str, children: Inlines, line: int) -> Link | PageLink:
    target = target.strip()
    if target.startswith("www."):
        target = f"https://{target}"
    return Link(target, children) if is_address(target) else PageLink(target, children, line)
