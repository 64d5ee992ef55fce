"""Holding a reply to what its session was shown. Nothing else may be cited or charted."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from pathlib import PurePosixPath
from unicodedata import normalize
from urllib.parse import unquote

from pipeline.sessions.evidence import Document
from pipeline.sessions.markup import CITATION, citation_label, parts

_DATA = re.compile(r"""(?im)^[ \t>]*["']?data["']?[ \t]*:[ \t]*["']?([^#"'\n]*)""")


class Shown:
    """The sources that a session saw, itself or through a draft's citations, and the places in them."""

    def __init__(self, documents: Sequence[Document], pictures: Sequence[tuple[str, str]] = ()) -> None:
        """Each of `pictures` is the source and the place that shows it."""
        self.purpose = {document.name for document in documents if document.kind == "purpose"}
        self._places: dict[str, dict[str, str]] = {}
        for document in documents:
            if document.kind == "draft":
                files = {*document.files}
                cited = [_parted(label, files) for label in CITATION.findall(document.text)]
                cited = [(path, place) for path, place in cited if files & {path, path.partition("#")[0]}]
            else:
                cited = [(document.name, passage.place) for passage in document.passages]
            for path, place in cited:
                self._places.setdefault(path, {})[_folded(place)] = place
        for path, place in pictures:
            self._places.setdefault(path, {})[_folded(place)] = place
        self._by_name: dict[str, list[str]] = {}
        for path in self._places:
            file = PurePosixPath(path.casefold())
            for name in {str(file), str(file.with_suffix("")), file.name, file.stem}:
                self._by_name.setdefault(name, []).append(path)

    def has(self, path: str) -> bool:
        return self._path(path) is not None

    def _path(self, written: str) -> str | None:
        """Models shorten paths. That is harmless while only one source fits."""
        written = normalize("NFC", written.strip(" \n[]`").removeprefix("./"))
        if written in self._places:
            return written
        fitting = self._by_name.get(unquote(written).casefold(), [])
        return fitting[0] if len(fitting) == 1 else None

    def label(self, written: str) -> str | None:
        """A citation as it should be written. A place that the source does not have is left off."""
        if written in self._places:
            return written
        name, place = _parted(written, self._places)
        if (path := self._path(name)) is None:
            return None
        return citation_label(path, self._places[path].get(_folded(place), ""))


def _parted(label: str, names: Container[str]) -> tuple[str, str]:
    """A source and a place. A name may hold `#` itself, as that of one conversation in an export does."""
    name, _, place = label.rpartition("#")
    if label in names:
        return label, ""
    return (name, place) if name in names or place.startswith("message=") else label.partition("#")[::2]


def check(text: str, shown: Shown, counts: Counter[str]) -> str:
    """The text that may be published. What was done to it is added to `counts`."""

    def cite(found: re.Match[str]) -> str:
        whole = shown.label(found[1])
        several = [shown.label(piece) for piece in re.split(r"[;,]", found[1])]
        labels: Sequence[str | None] = several if all(several) or not whole else [whole]
        real = list(dict.fromkeys(filter(None, labels)))
        # The purpose page was shown, but is no source that a reader could be sent to.
        kept = [label for label in real if label.partition("#")[0] not in shown.purpose]
        counts["citations"] += len(kept)
        counts["citations_removed"] += labels.count(None) if real else 1
        space = found[0][: found[0].index("^")]
        return space + "".join(f"^[{label}]" for label in kept) if kept else ""

    pieces = []
    for part, piece in parts(text):
        if part == "prose":
            piece = CITATION.sub(cite, piece)
        elif part == "data" and not ((files := _DATA.findall(piece)) and all(map(shown.has, files))):
            counts["data_blocks_removed"] += 1
            continue
        pieces.append(piece)
    return "".join(pieces).strip()


def _folded(place: str) -> str:
    return re.sub(r"[\W_]+", "", unquote(place).casefold())
