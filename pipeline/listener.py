"""How a build talks to whoever is watching it. This listener is nobody; any thread may call one."""

from pipeline.diagnostics import Diagnostic


class Listener:
    def say(self, line: str) -> None:
        """A line of progress, such as why a session is about to run."""

    def waiting(self) -> None:
        self.say("waiting for another build of this project to finish")

    def progress(self, label: str, done: int, total: int, *, in_bytes: bool = False) -> None:
        """Show or move the bar with this label; it goes when `done` reaches `total`."""

    def report(self, diagnostic: Diagnostic) -> None:
        """A problem, as soon as it is known."""

    def confirm(self, question: str) -> bool | None:
        """Ask for a yes or a no. None if nobody is there to answer."""
        return None
