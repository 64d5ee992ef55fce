"""The `conversation` selector: which of some files' conversations have a title, an id, words or dates."""

from unicodedata import normalize

from msgspec import Struct

from pipeline.diagnostics import Problem, nearest, problem
from pipeline.document.anchors import file_of
from pipeline.engine import Reads
from pipeline.ingest.chats import archive, may_hold_chats
from pipeline.ingest.chats.model import unpack
from pipeline.ingest.pages import page
from pipeline.recipe.recent import window
from pipeline.recipe.selector_schema import Selector
from pipeline.recipe.transcripts import transcript


class _Chat(Struct, frozen=True):
    source: str
    id: str
    title: str
    days: tuple[str, ...]
    text: bytes | str  # packed, if it is from an export


def chosen(
    reads: Reads, selector: Selector, files: list[str], name: str, *, copies: bool = False
) -> list[str]:
    """`name` is an id that was given after a `#`. Only a selector by date may choose nothing."""
    chats = [chat for path in files for chat in _chats(reads, path)]
    dated = selector.since or selector.until
    if not chats and not dated:
        hint = "it reads exports of ChatGPT, Claude and Open WebUI, agents' logs, and transcripts"
        raise problem(
            selector.at, f'"{selector.conversation or selector.path}" holds no conversation', hint, "usage"
        )
    # A chat that is in several exports counts once, in its latest form; but `exclude` needs all its copies.
    latest = {(chat.id, chat.title): chat for chat in sorted(chats, key=lambda chat: chat.days[-1:])}
    if not copies:
        chats = [it for it in chats if it.source == file_of(it.source) or latest[it.id, it.title] is it]
    if wanted := name or selector.id.strip():
        found = [chat for chat in chats if chat.id == wanted] or [c for c in chats if c.id.startswith(wanted)]
        if len({chat.id for chat in found}) != 1:
            raise _no_one(selector, wanted, found, chats)
        chats = found
    if selector.title:
        wanted = _folded(selector.title)
        found = [chat for chat in chats if _folded(chat.title) == wanted]
        if not (found := found or [chat for chat in chats if wanted in _folded(chat.title)]) and not dated:
            near = nearest(selector.title, (chat.title for chat in chats), 0.5)
            hint = f'did you mean "{near}"?' if near else "`match:` looks in the text too"
            raise problem(selector.at, f'no conversation has the title "{selector.title}"', hint, "usage")
        chats = found
    if dated:
        days = window(reads, selector)
        chats = [chat for chat in chats if any(day in days for day in chat.days)]
    if selector.match and not (chats := [c for c in chats if _mentions(c, selector.match)]) and not dated:
        hint = "every word of it must be in the title or the messages"
        raise problem(selector.at, f'no conversation mentions "{selector.match}"', hint, "usage")
    return [chat.source for chat in chats]


def _no_one(selector: Selector, name: str, found: list[_Chat], chats: list[_Chat]) -> Problem:
    message = f'{"more than one" if found else "no"} conversation has the id "{name}"'
    some = ", ".join(f"{chat.id} ({chat.title})" for chat in (found or chats)[-3:])
    return problem(selector.at, message, f"among them are {some}" if some else "", "usage")


def _chats(reads: Reads, path: str) -> list[_Chat]:
    if may_hold_chats(path):
        found = reads.ask(archive, path)
        return [
            _Chat(source, entry.id, entry.title, entry.days, thread)
            for source, entry, thread in zip(found.sources(path), found.entries, found.threads, strict=True)
        ]
    if not (saved := reads.ask(transcript, path)):
        return []
    from pipeline.document.write import to_markdown

    parsed = reads.ask(page, path)
    return [_Chat(path, saved.id, parsed.title, saved.days, to_markdown(parsed.blocks))]


def _folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())


def _mentions(chat: _Chat, wanted: str) -> bool:
    parts = [chat.title]
    if isinstance(chat.text, str):
        parts.append(chat.text)
    else:
        for message in unpack(chat.text):
            parts += (message.text, *(text for _, text in message.attachments))
    text = normalize("NFKC", "\n".join(parts)).casefold()
    return all(word in text for word in _folded(wanted).split())
