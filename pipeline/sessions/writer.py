"""Running one task: its evidence goes to the first model that can answer, and the reply is checked."""

from collections import Counter
from html import escape

from msgspec import Struct
from msgspec.structs import replace

from pipeline.diagnostics import Diagnostic, Problem
from pipeline.document.text import clean
from pipeline.ingest.pages import PICTURES, suffix
from pipeline.sessions import lock
from pipeline.sessions.attribution import attribute
from pipeline.sessions.checks import Shown, check, citation_label
from pipeline.sessions.choice import Choice
from pipeline.sessions.conversation import Conversation
from pipeline.sessions.evidence import Document, from_draft, from_page, from_root
from pipeline.sessions.findings import VISION_HINT
from pipeline.sessions.fitting import fit
from pipeline.sessions.markup import CITATION, unwrap, without_references
from pipeline.sessions.pictures import Exhibit, Gallery, Selection
from pipeline.sessions.prompts import fill_prompt, wording
from pipeline.sessions.providers.protocol import Fault, Picture, Usage
from pipeline.sessions.questions import Questions, origins
from pipeline.sessions.quoting import quote
from pipeline.sessions.roots import descriptions
from pipeline.sessions.skills import instructions
from pipeline.sessions.switchboard import Switchboard
from pipeline.sessions.tokens import most_tokens

_SHARES = (1.0, 0.5, 0.25)  # of the room for evidence: less each time that a server finds it too much
_USUAL_REPLY = 1000  # tokens, for an estimate
_NAMED = 5  # files in one message


class _Letter(Struct, frozen=True):
    """A task as it is put to one model."""

    system: str
    message: str
    documents: list[Document]
    pictures: Selection
    small: bool  # code attaches the citations
    whole: int  # passages, had there been room for all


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
            *(
                from_root(name, text)
                for name, text in descriptions(library.reads, questions.files).items()
                if text
            ),
            *(from_page("source", page) for page in pages),
        ]
        for key, entry in questions.needed.items():
            if entry:
                title = library.title(entry.record.item) if entry.record.item else key
                self._documents.append(
                    from_draft(key.split("/")[0], title, entry.text, origins(entry.record))
                )
        self._gallery = Gallery(library, self._documents)

    def estimate(self, choice: Choice) -> Usage:
        letter = self._letter(choice, _SHARES[0])
        sent = most_tokens(letter.system + letter.message) + letter.pictures.tokens
        return Usage(sent, min(choice.model.max_output, _USUAL_REPLY))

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
            if not letter.pictures.sent:
                self._refuse_unread(letter.pictures)
                if not letter.documents and self._documents:
                    break
            conversation = Conversation(board, choice, letter.system)
            try:
                text, counts = self._checked_text(conversation, letter)
                return self._entry(text, counts, letter.pictures, choice, spent + conversation.usage)
            except Fault as fault:
                if fault.kind != "too long":
                    raise
                spent += conversation.usage
        hint = "shorten the prompt or the skill, or give the model's true `context` in wikibake.yaml"
        raise Fault("too long", "has no room in its context for the sources", hint)

    def _refuse_unread(self, pictures: Selection) -> None:
        """A model that is shown nothing would make its text up."""
        evidence = (document for document in self._documents if document.kind != "purpose")
        if not pictures.unseen or any(not it.wordless for each in evidence for it in each.passages):
            return
        files = list(dict.fromkeys(exhibit.file for exhibit in pictures.unseen))
        names = ", ".join(files[:_NAMED]) + (f" and {len(files) - _NAMED:,} more" if files[_NAMED:] else "")
        if "unsent" in pictures.unseen.values():
            raise Fault("rejected", f"has no room in its context for {names}", "use a larger `context`")
        if "damaged" in pictures.unseen.values():
            message = f"has nothing to read: no picture could be decoded from {names}"
            raise Fault("rejected", message, "save it as PNG or JPEG")
        raise Fault("rejected", f"does not read pictures, and there is nothing else in {names}", VISION_HINT)

    def _letter(self, choice: Choice, share: float) -> _Letter:
        model = choice.model
        window = model.context - model.max_output
        room = window - most_tokens("".join(self._framing(model.small, model.vision)))
        words = sum(most_tokens(document.text) for document in self._documents)
        if share < 1:
            room = min(room, words + self._gallery.select(model.vision, room).tokens)
        room = int(room * share)
        # Where both cannot fit, pictures and words have half each.
        pictures = self._gallery.select(model.vision, max(room - words, room // 2))
        # What a model read in a scan cannot be traced by matching words, so it has to cite for itself.
        small = model.small and not any(exhibit.essential for exhibit in pictures.sent)
        system, task = self._framing(small, bool(pictures.sent))
        readable = [kept for it in self._documents if (kept := _readable(it, pictures))]
        room = min(room, window - most_tokens(system + task)) - pictures.tokens
        documents = fit(readable, self._prompt, room)
        # The task comes last, so that sessions over the same sources share a prefix that can be cached.
        message = "\n\n".join([*(_quoted(it, small) for it in documents), task])
        return _Letter(system, message, documents, pictures, small, sum(len(it.passages) for it in readable))

    def _framing(self, small: bool, pictures: bool) -> tuple[str, str]:
        """The system prompt and the task."""
        system = wording("system_small" if small else "system", skill=self._skill, pictures=pictures)
        return system, wording("task", prompt=self._prompt, small=small)

    def _checked_text(self, conversation: Conversation, letter: _Letter) -> tuple[str, Counter[str]]:
        counts: Counter[str] = Counter()
        sent = letter.pictures.sent
        pictures = tuple(Picture(it.media_type, it.data, _label(exhibit)) for exhibit, it in sent.items())
        text = clean(unwrap(conversation.ask(letter.message, pictures=pictures)))
        if not text:
            raise Fault("rejected", "gave an empty reply", "build again, or reword the prompt")
        if letter.small:
            text = attribute(text, letter.documents, self._prompt, counts)
            if counts["sentences_removed"] and not CITATION.search(text):
                text = quote(conversation, letter.documents, self._prompt)
                counts["sentences_quoted"] = len(text.splitlines())
        seen = Shown(letter.documents, [(it.document, it.place) for it in sent])
        if not (text := check(text, seen, counts)):
            raise Fault("rejected", "wrote nothing that the sources bear out", "reword the prompt")
        if (shown := sum(len(it.passages) for it in letter.documents)) < letter.whole:
            counts.update(passages_shown=shown, passages=letter.whole)
        counts["pictures"] = len(sent)
        counts.update(f"{why} {exhibit.file}" for exhibit, why in letter.pictures.unseen.items())
        return f"{text}\n", counts

    def _entry(
        self, text: str, counts: Counter[str], pictures: Selection, choice: Choice, usage: Usage
    ) -> lock.Entry:
        # A picture that the model never saw may change, and the text stay fresh.
        idle = {
            f"file {it.file}"
            for it in pictures.unseen
            if suffix(it.file) in PICTURES and it.file not in pictures.opened
        }
        asked = {question: answer for question, answer in self._asked.items() if question not in idle}
        for file in pictures.opened:
            if f"file {file}" not in asked:
                asked[f"picture {file}"] = self._gallery.fingerprints[file]
        record = lock.Record(
            version=lock.VERSION,
            item=self._task.item,
            model=choice.label,
            text=lock.digest(text),
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            dollars=choice.dollars(usage.input_tokens, usage.output_tokens),
            checks={"citations": 0, **dict(sorted((+counts).items()))},
            asked=asked,
            inherited=self._inherited,
        )
        return lock.Entry(text, record)


def _readable(document: Document, pictures: Selection) -> Document | None:
    """Without the places of which the model sees nothing, so that it cannot cite them."""
    missing = {exhibit.source for exhibit in pictures.unseen}
    kept = tuple(it for it in document.passages if not (it.wordless and missing.issuperset(it.pictures)))
    return replace(document, passages=kept) if kept or not document.passages else None


def _label(exhibit: Exhibit) -> str:
    cite = citation_label(exhibit.document, exhibit.place)
    return wording("picture", name=_attribute(exhibit.source), cite=_attribute(cite))


def _attribute(text: str) -> str:
    return escape(text, quote=False).replace('"', "&quot;")


def _quoted(document: Document, small: bool) -> str:
    # A small model would copy citations and addresses, and garble them.
    text = without_references(document.text) if small else document.text
    name, title = _attribute(document.name), _attribute(document.title)
    return wording("document", kind=document.kind, name=name, title=title, text=text)
