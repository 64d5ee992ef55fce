"""outputs/changes.md: what one build changed, as Markdown that is safe to paste into a pull request."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from pipeline.diagnostics import count

NAME = "changes.md"

# In bytes. Together they stay under the 65,536 characters of a pull request's description on GitHub.
_PROBLEMS_ROOM, _DOCUMENTS_ROOM, _TEXTS_ROOM, _SENTENCES_ROOM = 8_000, 8_000, 36_000, 6_000
_LONGEST = 500  # characters of one sentence or message
_NAMED = 8  # causes in one line

_MARKUP = re.compile(r"[\\`*\[\]~|]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|&(?=#?\w+;)|\$(?=.*\S\$)")
# No backslash stops GitHub from notifying @name or linking #12; an invisible joiner does.
_REFERENCE = re.compile(r"@(?=\w)|#(?=\d)")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Sentence(Struct, frozen=True):
    text: str
    causes: tuple[str, ...] = ()  # the changed sources that it is put down to


class Text(Struct, frozen=True, kw_only=True):
    """What a session wrote in this build, against what the lock had."""

    name: str
    causes: tuple[str, ...]
    cost: str
    added: tuple[Sentence, ...]
    removed: tuple[Sentence, ...]
    withheld: int  # removed sentences that may not be repeated


class Changes(Struct, frozen=True, kw_only=True):
    when: str
    cost: str
    problems: tuple[tuple[str, str], ...] = ()  # "Failed", "Waiting" or "Stale", and the message
    documents: tuple[tuple[str, str], ...] = ()  # the path, and what became of it
    rebuilt: tuple[tuple[str, str], ...] = ()  # written, but not known to differ
    texts: tuple[Text, ...] = ()


def to_markdown(changes: Changes) -> str:
    altered = sum(bool(text.added or text.removed or text.withheld) for text in changes.texts)
    parts = [count(len(changes.documents), "document")] if changes.documents else []
    parts += [count(altered, "model-written text")] if altered else []
    outcome = f"{' and '.join(parts)} changed." if parts else "Nothing changed."
    if changes.rebuilt and not parts:
        outcome = "No model-written text changed."
    when = f"{changes.when[:10]} at {changes.when[11:16]} UTC"
    blocks = ["# What changed", f"Build of {when}. {outcome} Cost: {changes.cost}."]
    for heading, rows, room in (
        ("Failed or waiting", changes.problems, _PROBLEMS_ROOM),
        ("Documents that changed", changes.documents, _DOCUMENTS_ROOM),
        ("Built with no earlier copy to compare", changes.rebuilt, _DOCUMENTS_ROOM // 2),
    ):
        if lines := [f"- **{_inert(name)}**: {_inert(words)}" for name, words in rows]:
            blocks += [f"## {heading}", "\n".join(_fitting(lines, room, "- And {:,} more."))]
    if changes.texts:
        texts = ["\n\n".join(_text(text)) for text in changes.texts]
        blocks += ["## Model-written text", *_fitting(texts, _TEXTS_ROOM, "And {:,} more: see `lock/`.")]
    return "\n\n".join(blocks) + "\n"


def _text(text: Text) -> Iterator[str]:
    yield f"### {_inert(text.name)}"
    yield f"Why: {_some(text.causes, '; ')}. Cost: {_inert(text.cost)}."
    for label, sentences in (("Added", text.added), ("Removed", text.removed)):
        lines = [
            f"- {label}: {_inert(each.text)}" + (f" *({_some(each.causes, ', ')})*" if each.causes else "")
            for each in sentences
        ]
        if lines:
            yield "\n".join(_fitting(lines, _SENTENCES_ROOM, f"- And {{:,}} more {label.lower()}."))
    if text.withheld:
        yield f"Removed and not repeated here, as it may now be private: {count(text.withheld, 'sentence')}."
    elif not text.added and not text.removed:
        yield "Its sentences are the same as before."


def _some(names: tuple[str, ...], separator: str) -> str:
    more = [f"and {len(names) - _NAMED:,} more"] if len(names) > _NAMED else []
    return separator.join([*(_inert(name, 200) for name in names[:_NAMED]), *more])


def _fitting(entries: list[str], room: int, rest: str) -> Iterable[str]:
    for index, entry in enumerate(entries):
        if (room := room - len(entry.encode()) - 2) < 0:
            return [*entries[:index], rest.format(len(entries) - index)]
    return entries


def _inert(text: str, longest: int = _LONGEST) -> str:
    """One line in which nothing is markup, a link, a picture or a mention."""
    text = " ".join(_CONTROLS.sub(" ", text).split())
    text = text if len(text) <= longest else f"{text[:longest]}…"
    text = _MARKUP.sub(r"\\\g<0>", text).replace("<", "&lt;")
    return _REFERENCE.sub("\\g<0>\u2060", text)
