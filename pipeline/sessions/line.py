"""One session's line to its models. Every call on it is budgeted, traced, and kept for resuming."""

from pipeline.diagnostics import Diagnostic
from pipeline.options import Options
from pipeline.recipe.schema import Settings
from pipeline.sessions.choice import Choice
from pipeline.sessions.providers.protocol import Reply, Request, Usage
from pipeline.sessions.switchboard import Switchboard
from pipeline.sessions.tasks import Task


class Halt(BaseException):
    """The session stops here, and a later build takes it up. No other model would do better.

    Not an Exception, so that no tool's or fall-back's handler takes it for a failure.
    """

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics


class Line:
    def __init__(self, board: Switchboard, task: Task, settings: Settings, options: Options) -> None:
        self.task, self.settings, self.options = task, settings, options
        self.listener, self.ailing, self.stopping = board.listener, board.ailing, board.stopping
        self.toolless = board.toolless
        self.usage = Usage()  # of every model so far
        self.dollars: float | None = None
        self.turns_left = 40 if task.session.budget.turns is None else task.session.budget.turns
        self.earlier_answers = ""  # what the user told this session when it last ran
        self._board = board

    def call(self, choice: Choice, request: Request) -> Reply:
        """Raises Fault if this request failed, Problem if the model is of no use to any, or Halt."""
        reply = self._board.call(choice, request)
        self.usage += reply.usage
        self.turns_left -= 1
        if (dollars := choice.dollars(reply.usage.input_tokens, reply.usage.output_tokens)) is not None:
            self.dollars = round((self.dollars or 0) + dollars, 6)
        return reply
