"""A conversation that was saved as Markdown or plain text, with a heading or a label for each turn."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from pipeline.diagnostics import Report
from pipeline.document.markdown.comments import without_comments
from pipeline.document.markdown.draft import Draft
from pipeline.document.markdown.front_matter import front_matter
from pipeline.document.secrets import mask
from pipeline.document.text import clean
from pipeline.document.tree import Page
from pipeline.ingest.chats.model import Message
from pipeline.ingest.chats.thread import without_elements

_USER = "user|you|human|me|prompt|用户"
_ASSISTANT = "assistant|ai|chatgpt|claude|gemini|copilot|codex|response|助手"
_WHO = rf"(?:(?P<user>{_USER})|(?P<assistant>{_ASSISTANT})|system|tool)(?: said)?(?: \([^()\n]{{1,40}}\))?"
_EMOJI = r"(?:[\u2600-\u27bf\U0001f300-\U0001faff][\ufe0f\u200d]? ?){0,3}"
_STYLES = (
    rf"#{{1,6}} +{_EMOJI}\**{_WHO}[:：]?\** *$",
    rf"{_EMOJI}\*\*{_WHO}(?:[:：]\*\*|\*\*[:：]|\*\* *$) *",
    rf"{_WHO}[:：](?: +|$)",
)
_SIGN = re.compile(rf"(?i)\n[^\w\n]{{0,12}}(?:{_ASSISTANT})\b")
_MOST_OPENING_LINES = 8


def transcript_page(path: str, text: str, read_opening: Callable[[str], Page]) -> Page | None:
    """None unless the page is a dialogue almost from its start: one that quotes a dialogue is not."""
    if not _SIGN.search(text):
        return None
    text = clean(text)
    start = front_matter(Report(), path, text).length
    draft = without_comments(Report(), path, Draft(text[start:], range(text.count("\n") + 2)))
    for style in _STYLES:
        turns = [
            turn for turn in re.finditer(f"(?im)^{style}", draft.text) if not draft.code_at(turn.start())
        ]
        spoken = [turn for turn in turns if turn["user"] or turn["assistant"]]
        names = [turn["assistant"] for turn in spoken if turn["assistant"]]
        if not names or not spoken[0]["user"]:
            continue
        opening = draft.text[: turns[0].start()]
        if re.search(r"(?m)^##", opening) or len(re.findall(r"(?m)^.", opening)) > _MOST_OPENING_LINES:
            continue
        if (head := read_opening(mask(text[:start] + opening))).private:
            return head
        from pipeline.ingest.chats.transcript import message_blocks

        ends = [*(turn.start() for turn in turns[1:]), len(draft.text)]
        messages = [
            Message("user" if turn["user"] else "assistant", _said(draft.text[turn.end() : end]))
            for turn, end in zip(turns, ends, strict=True)
            if turn["user"] or turn["assistant"]
        ]
        name = "Assistant" if names[0].lower() in ("assistant", "response") else names[0]
        return replace(head, blocks=(*head.blocks, *message_blocks(path, messages, name)))
    return None


def _said(text: str) -> str:
    """Without the rule that parts it from the next turn."""
    text = without_elements(text, "think").strip()
    body, _, last = text.rpartition("\n")
    return body.rstrip() if last in ("---", "***", "* * *", "___") else text
