"""One session's line to its models. Every call on it is budgeted, traced, and kept for resuming."""

import time
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from pipeline.diagnostics import Problem
from pipeline.engine import Engine
from pipeline.listener import Activity, Ending, Step
from pipeline.options import Options
from pipeline.recipe.schema import Settings
from pipeline.sessions import lock, trace
from pipeline.sessions.budget import Ledger, cost, session_account
from pipeline.sessions.choice import Choice
from pipeline.sessions.interview import Interview
from pipeline.sessions.journal import Journal
from pipeline.sessions.keys import Keys
from pipeline.sessions.model import Halt, Spent
from pipeline.sessions.providers.protocol import Fault, Provider, Reply, Request, Usage
from pipeline.sessions.switchboard import Switchboard
from pipeline.sessions.tasks import Task
from pipeline.sessions.tokens import message_tokens


class Line:
    """Used by one thread, the session's own. `asked` is what the session is written from."""

    def __init__(
        self,
        engine: Engine,
        board: Switchboard,
        ledger: Ledger,
        task: Task,
        settings: Settings,
        options: Options,
        asked: Mapping[str, str],
    ) -> None:
        self.task, self.settings, self.options = task, settings, options
        self.listener, self.ailing, self.stopping = board.listener, board.ailing, board.stopping
        self.toolless = board.toolless
        self.spent = Spent()  # in this build
        self.interview = Interview(engine.root, task, board.listener)
        basis = lock.digest(str(sorted(pair for pair in asked.items() if pair[0] != "answers")))
        self.journal = Journal(engine.root, engine.store.folder, task, basis, self.interview.answered())
        self.earlier_answers = self.interview.recount(self.journal.earlier)
        self._board, self._ledger, self._keys = board, ledger, Keys(settings)
        self._account = session_account(task)  # replays count, so that a limit holds across builds
        self._trace = trace.Trace(engine.store.folder / trace.FOLDER / task.recipe / f"{task.key}.jsonl")
        self._traced: Fault | None = None
        self._resumable = True  # false while a failure would be the last reply's own fault

    @property
    def turns_left(self) -> int:
        return int(self._account.limits["turns"]) - self._account.spent.calls

    @property
    def usage(self) -> Usage:
        """Of every model and every try, in earlier builds too if it did not finish there."""
        return Usage(self.journal.spent.input_tokens, self.journal.spent.output_tokens)

    @property
    def dollars(self) -> float | None:
        return self.journal.spent.dollars

    def start(self, reason: str, choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
        """The models to try. One that it had fallen back to, and paid, comes first."""
        task, now = self.task, time.strftime("%Y-%m-%dT%H:%M:%S%z")
        self._trace.add(trace.Started(f"{task.recipe}/{task.session.id}", task.item, reason, now))
        self._tell("started", detail=reason)
        paid = [choice for choice in choices if choice.label in self.journal.models][-1:]
        return (*paid, *(choice for choice in choices if choice not in paid))

    def call(self, choice: Choice, request: Request) -> Reply:
        """Raises Fault if this request failed, Problem if the model is of no use to any, or Halt."""
        request = self._keys.request(request)
        key = self.journal.key(choice.label, request)
        self._trace.sent(choice.label, request)
        if reply := self.journal.replay(key):
            self._account.spent += cost(choice, reply.usage)
            self._trace.replied(choice.label, request, reply, replayed=True)
        else:
            reply = self._pay(choice, request)
            self.journal.keep(key, choice.label, reply)
        self._resumable = bool(reply.calls and request.tools) and reply.stop != "refused"
        self._tell("replied", choice.label)
        for call in reply.calls:
            self._tell("tool", call.name, call.arguments)
        return reply

    def finish(self, entry: lock.Entry) -> lock.Entry:
        """With the answers that it rests on."""
        if "ask_user" not in self.task.session.tools:
            return entry
        asked = entry.record.asked | {"answers": self.interview.finish()}
        return replace(entry, record=replace(entry.record, asked=asked))

    def end(self, state: Ending, message: str = "", *, resumable: bool = False) -> None:
        message = self._keys.text(message)
        self._trace.add(trace.Ended(state, message, self.spent))
        self._tell(state, detail=message)
        if state == "written":
            self.journal.close()
        elif state == "waiting":
            self.journal.park()
        elif resumable or self._resumable:
            self.journal.save()
        else:
            self.journal.forget_replies()

    def _pay(self, choice: Choice, request: Request) -> Reply:
        try:
            return self._board.call(choice, request, partial(self._try, choice))
        except Fault as fault:
            if fault is not self._traced:
                self._trace.add(trace.Failed(choice.label, fault.message))
            # A request that is refused again on resuming may be refused for a reply that it repeats.
            self._resumable = fault.kind == "passing" or self.spent.calls > 0
            raise
        except Problem as failure:
            self._trace.add(trace.Failed(choice.label, f"is given up: {failure.diagnostics[0].message}"))
            self._resumable = True
            raise

    def _try(self, choice: Choice, provider: Provider, request: Request) -> Reply:
        with self._ledger.granted(self._account, choice, request) as grant:
            if self.stopping.is_set():  # while it waited for the grant
                raise Halt
            self._tell("calling", choice.label)
            spent = Spent()
            try:
                reply = self._keys.reply(provider.complete(replace(request, max_tokens=grant.max_tokens)))
                # A server that counts nothing is not free.
                used = reply.usage
                usage = Usage(used.input_tokens or grant.prompt, used.output_tokens or message_tokens(reply))
                spent = cost(choice, usage, estimated=usage != used)
            except Fault as fault:
                if fault.billed:
                    spent = cost(choice, Usage(grant.prompt, 0), calls=0, estimated=True)
                fault.message, self._traced = self._keys.text(fault.message), fault
                self._trace.add(trace.Failed(choice.label, fault.message))
                self._tell("failed try", choice.label, fault.message)
                raise
            finally:
                self._ledger.charge(choice, grant, spent)
                self._account.spent += spent
                self.journal.spent += spent
                self.spent += spent
        reply = replace(reply, usage=usage)
        self._trace.replied(choice.label, request, reply, replayed=False)
        # Words can be continued; half a thought or half a tool call cannot.
        if grant.short and reply.stop == "cut off" and (reply.calls or not reply.text.strip()):
            raise grant.short
        return reply

    def _tell(self, kind: Step, subject: str = "", detail: str = "") -> None:
        self.listener.activity(Activity(self.task.name, kind, subject, detail, self.spent.tokens))
