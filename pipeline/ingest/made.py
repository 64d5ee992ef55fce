"""What a session's tools left beside its text: the files that code made, and the titles of fetched pages."""

import posixpath
from unicodedata import normalize
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from pipeline.diagnostics import Place, problem
from pipeline.engine import Reads, rule
from pipeline.engine.files import file_digest


class Left(Struct, frozen=True):
    """These fields of the record in lock/."""

    made: dict[str, str] = {}
    fetched: dict[str, str] = {}


def folder_of(text: str) -> str:
    """Where the files of the text at this path are kept."""
    return f"{text.removesuffix('.md')}.files"


def plain_name(written: str) -> str:
    """A file's name however a model writes it: `./a%20b.png`, `/workspace/a b.png`, `sandbox:/…`."""
    name = normalize("NFC", unquote(written.strip())).removeprefix("sandbox:").removeprefix("/workspace/")
    return posixpath.normpath(name)


@rule(quiet=True)
def left_by(reads: Reads, text: str) -> Left:
    record = reads.text(f"{text.removesuffix('.md')}.json") if text.startswith("lock/") else None
    return msgspec.json.decode(record, type=Left) if record else Left()


def made_file(reads: Reads, text: str, written: str) -> str | None:
    """The path of the file that a name means in the session's text at `text`, if the session made one."""
    made = reads.ask(left_by, text).made
    name = written if written in made else plain_name(written)
    # A record is a file like any other, and could be edited to lead elsewhere.
    if name not in made or ".." in name.split("/"):
        return None
    if reads.ask(file_digest, path := f"{folder_of(text)}/{name}") is None:
        hint = "restore it from version control; or `wikibake build --refresh` makes it anew"
        raise problem(Place(path), "is missing", hint)
    return path


def web_title(reads: Reads, text: str, url: str) -> str:
    """What to call a page that the text at this path cites."""
    return reads.ask(left_by, text).fetched.get(url) or url
