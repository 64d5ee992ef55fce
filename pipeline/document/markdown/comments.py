"""Taking out `%% comments %%` and `<!-- comments -->` before anything else can see them."""

import re

from pipeline.diagnostics import Place, Report
from pipeline.document.markdown.draft import Draft, Edit

_OPENER = re.compile(r"%%|<!--|\\[\\%<]|<(code|pre)[ >]")
_ELEMENT = re.compile(r"<code(?:(?!<code|\n\n).)*?</code>|<pre(?:(?!<pre).)*?</pre>", re.DOTALL)
_REST_OF_LINE = re.compile(r"[ \t]*(?:\n|\Z)")
_TABLE_ROW = re.compile(r"[> \t]*\|")
_WINDOWS_PATH = re.compile(r"\b[A-Z]:(?:\\\w[\w .-]*)+$")
_MOST_RESTARTS = 50


def without_comments(report: Report, path: str, draft: Draft) -> Draft:
    if "%%" not in draft.text and "<!--" not in draft.text:
        return draft
    for restarts_left in range(_MOST_RESTARTS, -1, -1):
        edits, finished = _find(report, path, draft, trust_code=restarts_left > 0)
        draft = draft.edited(edits)
        if finished:
            break
    return draft


def _find(report: Report, path: str, draft: Draft, *, trust_code: bool) -> tuple[list[Edit], bool]:
    """Stops early after a comment with a stray backtick, which has confused what is code and what is not."""
    text, position = draft.text, 0
    edits: list[Edit] = []
    last = {mark: text.rfind(mark) for mark in ("%%", "-->")}
    while found := _OPENER.search(text, position):
        start, position = found.span()
        if found[0][0] == "\\":
            if _WINDOWS_PATH.search(draft.before(start)):
                position = start + 1  # this backslash ends a folder's name, and escapes nothing
            continue
        if trust_code and (code := draft.code_at(start)):
            position = code[1]
        elif found[1]:
            # A tag that is only mentioned shelters nothing.
            element = _ELEMENT.match(text, start)
            if trust_code and element and not draft.code_at(element.end() - 1):
                position = element.end()
        else:
            closer = "%%" if found[0] == "%%" else "-->"
            if last[closer] < start + 2:
                at = Place(path, draft.line(start))
                if not draft.before(start).strip("> \t"):
                    message = "this comment is never closed, so the rest of the page is hidden"
                    report.warn(at, message, f"end it with {closer}")
                    return [*edits, (start, len(text), "")], True
                if text[start - 1].isspace():
                    hint = f"close the comment with {closer}, or write \\{found[0]}"
                    report.warn(at, f"this {found[0]} is never closed, so it is shown as text", hint)
                continue
            position = _end(draft, start, closer)
            edits.append(_removal(draft, start, position))
            if trust_code and draft.code_at(position - 1):
                return edits, False
    return edits, True


def _end(draft: Draft, start: int, closer: str) -> int:
    """A closer in code that the comment encloses is passed over, if there is another to take."""
    text = draft.text
    first = at = text.find(closer, start + 2)
    while at >= 0 and draft.code_at(at):
        if not draft.before(at).strip("> \t`~") and _REST_OF_LINE.match(text, at + len(closer)):
            break
        if text.count("`", start, at) == 1 and text[at - 1] != "`":
            break
        at = text.find(closer, at + len(closer))
    return (first if at < 0 else at) + len(closer)


def _removal(draft: Draft, start: int, end: int) -> Edit:
    text, before = draft.text, draft.before(start)
    rest = _REST_OF_LINE.match(text, end)
    if before.strip("> \t"):
        return (start - 1 if text[start - 1] == " " and text[end : end + 1] in " \n" else start), end, ""
    if not rest:
        return start, end + (text[end] == " "), ""
    if text[start] == "<" and not _TABLE_ROW.match(text, rest.end()):
        return start, end, "<!---->"  # it still parts two lists or two paragraphs
    return start - len(before), rest.end(), ""
