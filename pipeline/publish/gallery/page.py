"""The gallery as one file. Browsers load no module from disk, so its styles and scripts are put inside it."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec

from pipeline.atomic import write_atomically
from pipeline.publish.gallery.state import VERSION, State

NAME = "index.html"

_HERE = Path(__file__).parent
_STYLES = ("base", "layout", "preview", "details", "prose")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+)\.js";\n', re.M)
_STATE = b'<script type="application/json" id="state">'
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<!doctype[^>]*>)?", re.I)


def page(state: State | None) -> bytes:
    """With no state, the live page, which asks the server for it."""
    # No text can end the element that holds it, since none has a "<".
    data = msgspec.json.encode(state).replace(b"<", rb"\u003c")
    before, _, after = _shell(live=state is None).partition(_STATE)
    return before + _STATE + data + after


def read_state(outputs: Path) -> State:
    """The page is its own record. One that is missing or damaged remembers nothing."""
    try:
        data = (outputs / NAME).read_bytes().partition(_STATE)[2].partition(b"<")[0]
        state = msgspec.json.decode(data, type=State)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return State()
    return state if state.version == VERSION else State()


def write_page(outputs: Path, state: State) -> None:
    path, data = outputs / NAME, page(state)
    if not path.is_file() or path.read_bytes() != data:
        write_atomically(path, data)


def keeping_place(html: bytes) -> bytes:
    """A document for a live preview. The script goes before the document's own policy, which would bar it."""
    opening = _OPENING.match(html)
    at = opening.end() if opening else 0
    return b"%b<script>%b</script>%b" % (html[:at], _read("scripts/framed.js").encode(), html[at:])


@cache
def _shell(*, live: bool) -> bytes:
    style = "".join(_read(f"styles/{name}.css") for name in (*_STYLES, *(("live",) if live else ())))
    script = "".join(_modules("live" if live else "static", {}).values())
    parts = {
        "style": style,
        "script": script,
        "style_hash": _hash(style),
        "script_hash": _hash(script),
        "connect": "'self'" if live else "'none'",
        "frames": "'self'" if live else "'self' file:",
        "controls": _read("controls.html") if live else "",
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], _read("page.html")).encode()


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module after those that it imports. They share one scope, so no two may declare the same name."""
    if name not in found:
        source = _read(f"scripts/{name}.js")
        for imported in _IMPORT.findall(source):
            _modules(imported, found)
        found[name] = _IMPORT.sub("", source)
    return found


@cache
def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
