"""How a build talks to whoever is watching it. This listener is nobody; any thread may call one."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from pipeline.diagnostics import Diagnostic

Ending = Literal["written", "failed", "waiting"]
Step = Literal["started", "calling", "failed try", "replied", "tool"] | Ending


class Activity(Struct, frozen=True):
    """One step of a running session."""

    session: str  # as the user is told of it
    kind: Step
    subject: str = ""  # the model, or the tool
    detail: str = ""  # why it runs, the tool's arguments, or what went wrong
    tokens: int = 0  # so far


class Listener:
    def say(self, line: str) -> None:
        """A line of progress, such as why a session is about to run."""

    def waiting(self) -> None:
        self.say("waiting for another build of this project to finish")

    def progress(self, label: str, done: int, total: int, *, in_bytes: bool = False) -> None:
        """Show or move the bar with this label; it goes when `done` reaches `total`."""

    def report(self, diagnostic: Diagnostic) -> None:
        """A problem, as soon as it is known."""

    def activity(self, activity: Activity) -> None:
        """What a session is doing, as it happens."""

    def ask(self, question: str, objection: Callable[[str], str]) -> str | None:
        """A line to which there is no objection. None if nobody is there to answer, or will for now."""
        return None

    def confirm(self, question: str) -> bool | None:
        """Ask for a yes or a no. None if nobody is there to answer."""
        return None
