"""Running one task: its evidence goes to the first model that can answer, and the reply is checked."""

from collections import Counter
from html import escape

from msgspec import Struct

from pipeline.diagnostics import Diagnostic, Problem
from pipeline.document.text import clean
from pipeline.sessions import lock
from pipeline.sessions.attribution import attribute
from pipeline.sessions.checks import Shown, check
from pipeline.sessions.choice import Choice
from pipeline.sessions.conversation import Conversation
from pipeline.sessions.evidence import Document, from_draft, from_page
from pipeline.sessions.fitting import fit
from pipeline.sessions.markup import CITATION, unwrap, without_references
from pipeline.sessions.prompts import fill_prompt, wording
from pipeline.sessions.providers.protocol import Fault, Usage
from pipeline.sessions.questions import Questions, origins
from pipeline.sessions.quoting import quote
from pipeline.sessions.skills import instructions
from pipeline.sessions.switchboard import Switchboard
from pipeline.sessions.tokens import most_tokens

_SHARES = (1.0, 0.5, 0.25)  # of the room for evidence: less each time that a server finds it too much
_USUAL_REPLY = 1000  # tokens, for an estimate


class _Letter(Struct, frozen=True):
    """A task as it is put to one model."""

    system: str
    message: str
    documents: list[Document]


class Writer:
    """Reads all that it needs when it is made, so that `write` may run on any thread."""

    def __init__(self, questions: Questions) -> None:
        task, library = questions.task, questions.library
        self._task = task
        # Before the evidence is read: if a file is saved in between, the text is stale, not wrongly fresh.
        self._asked, self._inherited = questions.ask(), questions.inherited()
        pages = library.pages(questions.sources)
        self._prompt = fill_prompt(task.session, pages[0] if task.item else None)
        self._skill = instructions(library.reads, questions.skill) if questions.skill else ""
        purpose = library.pages(path for path in library.purpose if path not in questions.sources)
        self._documents = [
            *(from_page("purpose", page) for page in purpose),
            *(from_page("source", page) for page in pages),
        ]
        for key, entry in questions.needed.items():
            if entry:
                title = library.title(entry.record.item) if entry.record.item else key
                self._documents.append(
                    from_draft(key.split("/")[0], title, entry.text, origins(entry.record))
                )

    def estimate(self, choice: Choice) -> Usage:
        letter = self._letter(choice, _SHARES[0])
        return Usage(most_tokens(letter.system + letter.message), min(choice.model.max_output, _USUAL_REPLY))

    def write(self, board: Switchboard, choices: tuple[Choice, ...]) -> lock.Entry:
        failures: list[Diagnostic] = []
        for choice in choices:
            last = choice is choices[-1]
            if choice.label in board.ailing and not last:
                continue
            try:
                return self._write_with(board, choice)
            except Fault as fault:
                message = f"{self._task.name}: {choice.label} {fault.message}"
                failures.append(Diagnostic(self._task.session.at, message, fault.hint))
            except Problem as failure:
                failures += failure.diagnostics
            if not last:
                board.listener.say(f"{failures[-1].message}; trying the next model")
        raise Problem(*failures)

    def _write_with(self, board: Switchboard, choice: Choice) -> lock.Entry:
        spent = Usage()
        for share in _SHARES:
            letter = self._letter(choice, share)
            if not letter.documents and self._documents:
                break
            conversation = Conversation(board, choice, letter.system)
            try:
                text, counts = self._checked_text(conversation, letter, choice)
                return self._entry(text, counts, choice, spent + conversation.usage)
            except Fault as fault:
                if fault.kind != "too long":
                    raise
                spent += conversation.usage
        hint = "shorten the prompt or the skill, or give the model's true `context` in wikibake.yaml"
        raise Fault("too long", "has no room in its context for the sources", hint)

    def _letter(self, choice: Choice, share: float) -> _Letter:
        model = choice.model
        system = wording("system_small" if model.small else "system", skill=self._skill)
        task = wording("task", prompt=self._prompt, small=model.small)
        room = model.context - model.max_output - most_tokens(system + task)
        if share < 1:
            room = min(room, sum(most_tokens(document.text) for document in self._documents))
        documents = fit(self._documents, self._prompt, int(room * share))
        # The task comes last, so that sessions over the same sources share a prefix that can be cached.
        return _Letter(
            system, "\n\n".join([*(_quoted(it, model.small) for it in documents), task]), documents
        )

    def _checked_text(
        self, conversation: Conversation, letter: _Letter, choice: Choice
    ) -> tuple[str, Counter[str]]:
        counts: Counter[str] = Counter()
        text = clean(unwrap(conversation.ask(letter.message)))
        if not text:
            raise Fault("rejected", "gave an empty reply", "build again, or reword the prompt")
        if choice.model.small:
            text = attribute(text, letter.documents, self._prompt, counts)
            if counts["sentences_removed"] and not CITATION.search(text):
                text = quote(conversation, letter.documents, self._prompt)
                counts["sentences_quoted"] = len(text.splitlines())
        if not (text := check(text, Shown(letter.documents), counts)):
            raise Fault("rejected", "wrote nothing that the sources bear out", "reword the prompt")
        shown, offered = (
            sum(len(it.passages) for it in each) for each in (letter.documents, self._documents)
        )
        if shown < offered:
            counts.update(passages_shown=shown, passages=offered)
        return f"{text}\n", counts

    def _entry(self, text: str, counts: Counter[str], choice: Choice, usage: Usage) -> lock.Entry:
        record = lock.Record(
            version=lock.VERSION,
            item=self._task.item,
            model=choice.label,
            text=lock.digest(text),
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            dollars=choice.dollars(usage.input_tokens, usage.output_tokens),
            checks={"citations": 0, **dict(sorted((+counts).items()))},
            asked=self._asked,
            inherited=self._inherited,
        )
        return lock.Entry(text, record)


def _quoted(document: Document, small: bool) -> str:
    # A small model would copy citations and addresses, and garble them.
    text = without_references(document.text) if small else document.text
    name, title = (escape(it, quote=False).replace('"', "&quot;") for it in (document.name, document.title))
    return wording("document", kind=document.kind, name=name, title=title, text=text)
