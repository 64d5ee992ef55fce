"""Gathering one conversation, from JSON in which any field may be missing or of another type."""

import hashlib
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from pipeline.document.secrets import mask
from pipeline.document.text import clean
from pipeline.ingest.chats.model import Entry, Message, Role

Json = dict[str, Any]

ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "gpt", "bot"), "assistant"),
}
PICTURE = "*(picture)*"
_TITLE_LENGTH = 70


def record(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def speaker(value: object) -> str:
    return string(value).strip().lower()


def words(content: object) -> str:
    """The text of a string or a list of blocks, without reasoning and tool traffic."""
    return "\n\n".join(filter(None, map(_block, content if isinstance(content, list) else [content])))


def _block(block: object) -> str:
    if not isinstance(block, dict):
        return string(block)
    kind = string(block.get("type") or block.get("content_type"))
    if kind in ("", "text", "input_text", "output_text", "audio_transcription") and not block.get("thought"):
        return string(block.get("text"))
    return PICTURE if kind in ("image", "image_url", "input_image", "image_asset_pointer") else ""


def without_elements(text: str, names: str) -> str:
    """Drop elements that a program put among the words. One that is only mentioned is left alone."""
    if "<" not in text:
        return text
    parts, position = [], 0
    unclosed: set[str] = set()
    for found in re.finditer(rf"(?<!`)<({names})(?:\s[^<>]*)?>", text):
        if found.start() < position or found[1] in unclosed:
            continue
        if (end := text.find(closer := f"</{found[1]}>", found.end())) < 0:
            unclosed.add(found[1])
        else:
            parts.append(text[position : found.start()])
            position = end + len(closer)
    return "".join((*parts, text[position:]))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text.strip(chr(10))}\n{fence}"


def chain(nodes: Mapping[str, Json], leaf: str, parent: Callable[[Json], object]) -> list[Json]:
    """The nodes from the root down to a leaf."""
    found: dict[str, Json] = {}
    while leaf in nodes and leaf not in found:
        found[leaf] = nodes[leaf]
        leaf = string(parent(nodes[leaf]))
    return list(found.values())[::-1]


def moment(value: object) -> datetime | None:
    """From ISO 8601, or from seconds or milliseconds since 1970."""
    try:
        if isinstance(value, int | float) and value > 0:
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        found = datetime.fromisoformat(string(value))
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None


class Thread:
    def __init__(self, assistant: str, name: object = "", title: object = "", began: object = None) -> None:
        self.assistant, self.title, self.began = assistant, string(title), moment(began)
        self.name = str(name) if isinstance(name, str | int) else ""
        self._turns: list[tuple[Role, list[str], list[tuple[str, str]]]] = []
        self._days: set[str] = set()
        self._digest = hashlib.sha256()

    def add(
        self,
        role: Role,
        raw: str,
        text: str,
        when: object = None,
        attachments: tuple[tuple[str, str], ...] = (),
    ) -> None:
        """`raw` is what the file says, which the lock compares; `text` is what we make of it."""
        if not (text := text.strip("\n").rstrip()) and not attachments:
            return
        said = "\0".join(
            (role, raw.replace(PICTURE, ""), *(part for each in attachments for part in each), "")
        )
        self._digest.update(said.replace("\r\n", "\n").encode())
        if found := moment(when):
            self._days.add(found.date().isoformat())
            self.began = self.began or found
        # A reply that tool calls broke into pieces is one message.
        if not (self._turns and role == self._turns[-1][0] == "assistant"):
            self._turns.append((role, [], []))
        self._turns[-1][1].append(text)
        self._turns[-1][2].extend(attachments)

    def messages(self) -> list[Message]:
        return [Message(role, "\n\n".join(texts), tuple(files)) for role, texts, files in self._turns]

    def entry(self) -> Entry:
        digest = self._digest.hexdigest()[:24]
        openings = (texts[0] for _, texts, _ in self._turns)
        opening = next((text for text in openings if text != PICTURE and not re.fullmatch(r"/\w+", text)), "")
        # With no id of its own it goes by how it began, which stays the same as it goes on.
        name = re.sub(r"[^\w-]+", "-", self.name, flags=re.ASCII).strip("-")
        name = name or hashlib.sha256(f"{self.began}{self.title}{opening}".encode()).hexdigest()[:12]
        days = sorted(self._days) or ([self.began.date().isoformat()] if self.began else [])
        title = " ".join(mask(clean(self.title)).split()) or title_from(opening)
        return Entry(name, title, tuple(days), digest, self.assistant)


def title_from(opening: str) -> str:
    lines = mask(clean(opening[:8000])).replace(PICTURE, "").strip().partition("\n")
    line = " ".join(re.sub(r"^[#>\s]+|\*\*|`", "", lines[0]).split())
    if len(line) > _TITLE_LENGTH:
        line = (line[:_TITLE_LENGTH].rpartition(" ")[0] or line[:_TITLE_LENGTH]) + "…"
    return line or "Untitled conversation"
