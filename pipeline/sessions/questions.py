"""The questions that a task's text depends on, and the first whose answer has changed.

A question is a kind, then perhaps a space and a subject: `prompt`, `file wiki/kiln.md`, `text summary`.
Only what the user wrote is ever part of an answer, so upgrading wikibake makes nothing stale.
"""

from collections.abc import Iterable, Mapping

from pipeline.sessions.findings import unseen
from pipeline.sessions.library import Library
from pipeline.sessions.lock import Entry, Record, digest
from pipeline.sessions.roots import descriptions
from pipeline.sessions.skills import find_skill
from pipeline.sessions.tasks import Task

_ABSENT = "absent"


class Questions:
    def __init__(self, task: Task, library: Library, needed: Mapping[str, Entry | None]) -> None:
        self.task, self.library, self.needed = task, library, needed
        session = task.session
        self.skill = (
            find_skill(library.reads, session.skill, session.place("skill")) if session.skill else None
        )
        self.sources = (task.item,) if task.item else library.sources
        self.files = library.files([*library.purpose, *self.sources])

    def ask(self) -> dict[str, str]:
        """Each set comes after its members, so that an edit that adds an embed is reported as the edit."""
        questions = ["prompt", "skill", *(f"file {path}" for path in self.files), "files"]
        questions += [*(f"text {key}" for key in self.needed), "texts"]
        questions += [f"root {name}" for name in descriptions(self.library.reads, self.files)]
        return {question: self.answer(question) for question in questions}

    def answer(self, question: str) -> str:
        match question.partition(" "):
            case "prompt", _, _:
                return digest(self.task.session.prompt.strip())
            case "skill", _, _ if self.skill:
                own = self.skill.file and self.library.fingerprint(self.skill.file)
                return f"{self.skill.name} {own or 'built-in'}"
            case "skill", _, _:
                return _ABSENT
            case "file" | "picture", _, path:
                return self.library.fingerprint(path) or _ABSENT
            case "root", _, name:
                return digest(descriptions(self.library.reads, self.files).get(name, ""))
            case "files", _, _:
                return _digest_of_set(self.files)
            case "text", _, key:
                return digest(entry.text) if (entry := self.needed.get(key)) else _ABSENT
            case "texts", _, _:
                return _digest_of_set(self.needed)
        return _ABSENT

    def first_difference(self, record: Record) -> str:
        """Why a record is stale; empty if it is not."""
        for question, before in record.asked.items():
            if (now := self.answer(question)) != before:
                return self._explain(question, before, now, record)
        return ""

    def inherited(self) -> tuple[str, ...]:
        behind = {file for entry in self.needed.values() if entry for file in origins(entry.record)}
        return tuple(sorted(behind.difference(self.files)))

    def _explain(self, question: str, before: str, now: str, record: Record) -> str:
        match question.partition(" "):
            case "skill", _, _ if self.skill and self.skill.file and before.startswith(f"{self.skill.name} "):
                return f"{self.skill.file} changed"
            case "root", _, name:
                return f"the description of the root {name} changed"
            case "file" | "picture", _, path:
                return f"{path} {'was removed' if now == _ABSENT else 'changed'}"
            case "files", _, _:
                added = set(self.files).difference(_subjects(record, "file"))
                added -= {file for _, file, _ in unseen(record.checks)}
                left = set(_subjects(record, "file")).difference(self.files)
                if added or left:
                    return f"{min(added)} was added" if added else f"{min(left)} is no longer a source"
            case "text", _, key:
                change = "changed" if key in self.needed else "is no longer needed"
                return f"lock/{self.task.recipe}/{key}.md {change}"
            case "texts", _, _ if added := set(self.needed).difference(_subjects(record, "text")):
                return f"lock/{self.task.recipe}/{min(added)}.md was added to what it needs"
        return f"its {question} changed"


def origins(record: Record) -> list[str]:
    """Every file that a text was written from, at first or at second hand."""
    return [*_subjects(record, "file"), *record.inherited]


def _subjects(record: Record, kind: str) -> list[str]:
    return [question.partition(" ")[2] for question in record.asked if question.startswith(f"{kind} ")]


def _digest_of_set(names: Iterable[str]) -> str:
    return digest("\n".join(sorted(names)))
