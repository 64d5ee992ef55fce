"""What a session's tools left beside its text: the files that code made, and the titles of fetched pages."""

import posixpath
from unicodedata import normalize
from urllib.parse import unquote

from msgspec import Struct

from pipeline.engine import Reads, given, rule

_SUFFIX = ".files"


class Made(Struct, frozen=True):
    """Both include what the sessions that it needs left."""

    files: dict[str, str] = {}  # from the name that code gave a file to its path in lock/
    titles: dict[str, str] = {}  # by URL


def folder_of(text: str) -> str:
    """Where the files of the text at this path are kept."""
    return text.removesuffix(".md") + _SUFFIX


def is_made(path: str) -> bool:
    return path.startswith("lock/") and f"{_SUFFIX}/" in path


def plain_name(written: str) -> str:
    """A file's name however a model writes it: `./a%20b.png`, `/workspace/a b.png`, `sandbox:/workspace/…`."""
    name = normalize("NFC", unquote(written.strip())).removeprefix("sandbox:").removeprefix("/workspace/")
    return posixpath.normpath(name)


@given
def made(reads: Reads, text: str) -> Made:
    return Made()


@made.explainer
def _made_changed(text: str, *_: object) -> str:
    return f"the files of {text} changed"


@rule()
def made_file(reads: Reads, link: tuple[str, str]) -> str | None:
    """The file that a name means in a session's text: `(the text's path, name)`."""
    files = reads.ask(made, link[0]).files
    return files.get(link[1]) or files.get(plain_name(link[1]))


def web_title(reads: Reads, text: str, url: str) -> str:
    """What to call a page that the text at this path cites."""
    return reads.ask(made, text).titles.get(url) or url
