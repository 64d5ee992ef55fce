"""Running one task: it goes to the first model that can answer, with its tools, and the reply is checked."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from pipeline.diagnostics import Diagnostic, Problem
from pipeline.ingest.pages import PICTURES, suffix
from pipeline.sessions import lock
from pipeline.sessions.checks import Rules, Seen, checked
from pipeline.sessions.checks.rules import Judge
from pipeline.sessions.choice import Choice, choose
from pipeline.sessions.conversation import Conversation, ToolsRefused
from pipeline.sessions.findings import VISION_HINT
from pipeline.sessions.handover import Handover
from pipeline.sessions.letters import Letter, Letters
from pipeline.sessions.line import Line
from pipeline.sessions.pictures import Selection
from pipeline.sessions.providers.protocol import Fault, Usage
from pipeline.sessions.questions import Questions
from pipeline.sessions.revision import Revision
from pipeline.sessions.tokens import most_tokens, request_tokens
from pipeline.sessions.tools.desk import Desk, standing_offers
from pipeline.sessions.tools.toolbox import Context, Tool, listed_tools

_SHARES = (1.0, 0.5, 0.25)  # of the room for evidence: less each time that a server finds it too much
_USUAL_REPLY = 1000  # tokens, for an estimate
_NAMED = 5  # files in one message


class Writer:
    """`write` may run on any thread."""

    def __init__(self, questions: Questions, revision: Revision) -> None:
        self._questions, self._task, self._revision = questions, questions.task, revision
        # Before the evidence is read: if a file is saved in between, the text is stale, not wrongly fresh.
        self._asked = questions.ask()
        self._letters = Letters(questions, revision)
        self._handover = Handover(questions.library.reads.engine.root, self._task)

    def estimate(self, choice: Choice) -> Usage:
        """Of the first call."""
        letter = self._letters.letter(choice.model, _SHARES[0], standing_offers())
        sent = request_tokens(replace(letter.request, messages=())) + most_tokens(letter.message.text)
        return Usage(sent + letter.pictures.tokens, min(choice.model.max_output, _USUAL_REPLY))

    def write(self, line: Line, choices: tuple[Choice, ...]) -> lock.Entry:
        failures: list[Diagnostic] = []
        for choice in choices:
            last = choice is choices[-1]
            if choice.label in line.ailing and not last:
                continue
            try:
                return self._write_with(line, choice)
            except Fault as fault:
                message = f"{self._task.name}: {choice.label} {fault.message}"
                failures.append(Diagnostic(self._task.session.at, message, fault.hint))
            except Problem as failure:
                failures += failure.diagnostics
            if not last:
                line.listener.say(f"{failures[-1].message}; trying the next model")
        raise Problem(*failures)

    def _write_with(self, line: Line, choice: Choice) -> lock.Entry:
        skill, library = self._questions.skill, self._questions.library
        context = Context(
            task=self._task,
            library=library,
            line=line,
            settings=line.settings,
            listener=line.listener,
            vision=choice.model.vision,
            skills=[skill.name] if skill else [],
        )
        with context.closing:
            listed = listed_tools(context)
            if listed or choice.label not in line.toolless:
                try:
                    return self._fitted(context, choice, listed)
                except ToolsRefused as refusal:
                    if listed:
                        hint = "use a model that can call tools, or remove `tools:` from the session"
                        raise Fault("rejected", f"takes no tools: it {refusal}", hint) from None
                line.ailing.discard(choice.label)
            entry = self._fitted(context, choice, None)
            line.toolless.add(choice.label)
            return entry

    def _fitted(self, context: Context, choice: Choice, listed: Sequence[Tool] | None) -> lock.Entry:
        """`listed` is None for a model that can call no tool at all."""
        model, line = choice.model, context.line
        desk = (
            None if listed is None else Desk(context, listed, model.context - model.max_output, model.small)
        )
        judge = self._judge(line) if self._task.session.judge else None  # a wrong name fails before any call
        for share in _SHARES:
            letter = self._letters.letter(model, share, desk.offers if desk else (), line.earlier_answers)
            if not letter.pictures.sent:
                self._refuse_unread(letter.pictures)
                if not letter.opening.documents and self._letters.dossier.documents:
                    break
            context.shown[:], context.pictured[:] = letter.opening.documents, letter.pictures.places
            conversation = Conversation(
                line, choice, letter.request.system, letter.opening, desk if letter.request.tools else None
            )
            try:
                reply = conversation.ask(letter.message)
            except Fault as fault:
                if fault.kind != "too long":
                    raise
                continue
            text, counts = checked(
                conversation, reply, lambda: self._seen(context), self._rules(letter, judge)
            )
            return self._entry(text, counts, letter, context, choice)
        hint = "shorten the prompt or the skill, or give the model's true `context` in wikibake.yaml"
        raise Fault("too long", "has no room in its context for the sources", hint)

    def _refuse_unread(self, pictures: Selection) -> None:
        """A model that is shown nothing would make its text up."""
        evidence = (document for document in self._letters.dossier.documents if document.kind != "purpose")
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

    def _seen(self, context: Context) -> Seen:
        prompt = "\n".join((self._letters.dossier.prompt, *self._revision.requests))
        made = self._handover.usable(context.made)
        return Seen(documents=context.shown, prompt=prompt, pictures=context.pictured, made=made)

    def _rules(self, letter: Letter, judge: Judge | None) -> Rules:
        session = self._task.session
        return Rules(
            library=self._questions.library,
            path=self._task.path,
            small=letter.opening.small,
            forbid=session.forbid,
            unverified=session.unverified or "omit",
            judge=judge,
        )

    def _judge(self, line: Line) -> Judge:
        session = replace(self._task.session, model=self._task.session.judge)
        # --model chooses who writes, not who judges.
        options = replace(line.options, model=())
        *others, last = choose(session, self._questions.library.recipe, line.settings, options)

        def ask(system: str, message: str) -> str:
            for choice in others:
                with suppress(Fault, Problem):
                    return Conversation(line, choice, system).ask(message)
            return Conversation(line, last, system).ask(message)

        return ask

    def _entry(
        self, text: str, counts: Counter[str], letter: Letter, context: Context, choice: Choice
    ) -> lock.Entry:
        if letter.shown < letter.whole and not context.asked:
            counts.update(passages_shown=letter.shown, passages=letter.whole)
        counts["pictures"] = len(context.pictured)
        later, unseen = set(context.pictured[len(letter.pictures.sent) :]), letter.pictures.unseen.items()
        counts.update(f"{why} {it.file}" for it, why in unseen if (it.document, it.place) not in later)
        asked = self._reads(letter)
        asked |= {question: answer for question, answer in context.asked.items() if question not in asked}
        line = context.line
        made = self._handover.to_keep(text, context.made)
        record = lock.Record(
            version=lock.VERSION,
            item=self._task.item,
            model=choice.label,
            text=lock.digest(text),
            input_tokens=line.usage.input_tokens,
            output_tokens=line.usage.output_tokens,
            dollars=line.dollars,
            checks={"citations": 0, **dict(sorted((+counts).items()))},
            asked=asked,
            inherited=self._questions.inherited(asked),
            made={name: lock.digest(data) for name, data in made.items()},
            fetched=self._handover.titles(text, context.fetched),
        )
        return self._revision.kept(lock.Entry(text, record, made), self._task.path)

    def _reads(self, letter: Letter) -> dict[str, str]:
        """The questions that the first message rests on."""
        dossier, pictures, library = self._letters.dossier, letter.pictures, self._questions.library
        # A picture that the model never saw may change, and the text stay fresh.
        idle = {
            f"file {it.file}"
            for it in pictures.unseen
            if suffix(it.file) in PICTURES and it.file not in pictures.opened
        }
        choice = {}
        if letter.shown < letter.whole and not self._task.item:
            paths = dossier.paths(letter.opening.documents)
            read = library.files([*paths, *(exhibit.document for exhibit in pictures.sent)])
            idle |= {"files", *(f"file {it}" for it in set(self._questions.files).difference(read))}
            # Asked again, the question knows no model, and so not which pictures it can see.
            best = library.files(dossier.best(letter.room) if letter.filtered else paths)
            choice = {"sources": library.lookups.state, f"best {letter.room}": lock.digest_of_set(best)}
        asked = {question: answer for question, answer in self._asked.items() if question not in idle}
        for file in pictures.opened:
            if f"file {file}" not in asked:
                asked[f"picture {file}"] = self._letters.gallery.fingerprints[file]
        return asked | choice
