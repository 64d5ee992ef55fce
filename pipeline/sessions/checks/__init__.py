"""Holding a reply to what its session was shown."""

from collections import Counter
from collections.abc import Callable

from pipeline.document.text import clean
from pipeline.sessions.attribution import attribute
from pipeline.sessions.checks.rules import Rules, Seen
from pipeline.sessions.checks.shown import Shown, check
from pipeline.sessions.conversation import Conversation
from pipeline.sessions.markup import CITATION, citation_label, unwrap
from pipeline.sessions.providers.protocol import Fault
from pipeline.sessions.quoting import quote

__all__ = ["Rules", "Seen", "Shown", "check", "checked", "citation_label"]


def checked(
    conversation: Conversation, reply: str, seen: Callable[[], Seen], rules: Rules
) -> tuple[str, Counter[str]]:
    """The text to lock, and its counts. `seen` is asked after each reply, since tools may add to it."""
    counts: Counter[str] = Counter()
    if not (text := clean(unwrap(reply))):
        raise Fault("rejected", "gave an empty reply", "build again, or reword the prompt")
    now = seen()
    if rules.small:
        text = attribute(text, now.documents, now.prompt, counts)
        if counts["sentences_removed"] and not CITATION.search(text):
            text = quote(conversation, now.documents, now.prompt)
            counts["sentences_quoted"] = len(text.splitlines())
    if not (text := check(text, Shown(now.documents, now.pictures), counts)):
        raise Fault("rejected", "wrote nothing that the sources bear out", "reword the prompt")
    return f"{text}\n", counts
