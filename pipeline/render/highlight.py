"""Source code split into lines of coloured tokens."""

from functools import cache
from typing import Any

COLOURS = {
    "keyword": "9A2F6B",
    "string": "22703F",
    "comment": "656F7D",
    "number": "A34F00",
    "function": "1F5CA8",
    "type": "0F6F7A",
    "meta": "6B4FB0",
    "inserted": "22703F",
    "deleted": "B3302B",
}
DARK_COLOURS = {
    "keyword": "F08FC0",
    "string": "8FD19E",
    "comment": "97A2B2",
    "number": "F2B272",
    "function": "8AB8F5",
    "type": "6FD0D8",
    "meta": "BBA5F2",
    "inserted": "8FD19E",
    "deleted": "F5928C",
}
Line = list[tuple[str, str]]
_KINDS = {
    "Keyword": "keyword",
    "String": "string",
    "Comment": "comment",
    "Number": "number",
    "Function": "function",
}


def tokens(text: str, language: str) -> list[Line]:
    """A list of (kind, text) for each of `text.split("\\n")`. The kind is "" or a key of COLOURS."""
    lexer = _lexer(language)
    lines: list[Line] = [[]]
    for _, token, words in lexer.get_tokens_unprocessed(text + "\n") if lexer else [(0, (), text + "\n")]:
        kind = next((_KINDS[part] for part in token if part in _KINDS), "")
        for index, part in enumerate(words.split("\n")):
            if index:
                lines.append([])
            if part:
                lines[-1].append((kind, part))
    return lines[:-1]


@cache
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name  # type: ignore[import-untyped]

    try:
        return get_lexer_by_name(language)
    except ValueError:
        return None
