"""A build's reasons and problems, reworded for a page that others will see."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from pipeline.diagnostics import Diagnostic
from pipeline.engine import Reads
from pipeline.publish.gallery.state import Notice

_ABOUT_A_FILE = re.compile(r"(.+\.\w+(?:#.*)?) (changed|was added|was removed)")
_WITHDRAWN = re.compile(r"^.+?(?= is private now)")
_NOT_SOURCES = ("recipes/", "skills/", "lock/", "wikibake.y")
_QUOTED = re.compile(r'".*"')
_MEANT = re.compile(r'did you mean "(.+\.\w+)"')
_FOLDERS = r"""(?:file://|~)?(?:/[^/\s"']+)+/|[A-Za-z]:(?:\\[^\\\s"']+)+\\"""
_ABSOLUTE = re.compile(rf"""(?<![^\s"'(=`])(?:{_FOLDERS})(?=[^/\s])""")


class Discretion:
    def __init__(self, reads: Reads, published: Iterable[str]) -> None:
        self._reads, self._paths = reads, published

    @cached_property
    def _published(self) -> set[str]:
        return set(self._paths)

    def reason(self, reason: str) -> str:
        """The first difference that a build meets may be in a file that is private, excluded or ignored."""
        found = _ABOUT_A_FILE.fullmatch(reason)
        if not found or found[1].startswith(_NOT_SOURCES):
            return self._text(_WITHDRAWN.sub("a source", reason))
        named = found[1] in self._published and not self._is_private(found[1])
        return self._text(reason) if named else f"a file {found[2]}"

    def notice(self, diagnostic: Diagnostic) -> Notice:
        opening, stale, reason = diagnostic.message.partition(" is stale: ")
        message = opening + stale + self.reason(reason)
        if re.search(r"private|exclude", _QUOTED.sub("", message)):
            message = _QUOTED.sub('"…"', message)
        meant = _MEANT.match(diagnostic.hint)
        return Notice(
            severity="error" if diagnostic.severity == "usage" else diagnostic.severity,
            path=self._text(diagnostic.at.path),
            line=diagnostic.at.line,
            message=self._text(message),
            hint="" if meant and self._is_private(meant[1]) else self._text(diagnostic.hint),
        )

    def _is_private(self, path: str) -> bool:
        from pipeline.ingest.pages import head, listed

        if not self._reads.ask(listed, path):
            return False
        (answer,) = self._reads.answers(head, (path,))
        return answer.failed or answer.value.private

    def _text(self, text: str) -> str:
        """With no key, and no folder of this machine's."""
        if not text:
            return text
        from pipeline.document.secrets import mask

        root = re.escape(str(self._reads.engine.root))
        text = re.sub(rf"{root}(?:([/\\])|\b)", lambda found: "" if found[1] else ".", text)
        text = re.sub(rf"{re.escape(str(Path.home()))}(?=[/\\]\S)(?<!/)", "~", text)  # it may hold spaces
        return mask(_ABSOLUTE.sub("…/", text.encode(errors="replace").decode()))
