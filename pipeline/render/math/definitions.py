"""A formula's own macros, expanded here within a limit: the parser would run out of stack or memory."""

import re

MOST_CHARACTERS = 10_000  # before expansion, and after
_MOST_EXPANSIONS = 1000
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|%.*|#\d|[\s\S]")
_DEFINES = re.compile(
    r"\\([gex]?def|let|futurelet|(?:re)?newcommand|providecommand|DeclareMathOperator)(?![a-zA-Z])"
)
_Macro = tuple[int, list[str]]  # how many arguments it takes, and its body


class TexError(Exception):
    """Why a formula cannot be read."""


def expand(tex: str) -> str:
    if len(tex) > MOST_CHARACTERS:
        raise TexError(f"it is longer than {MOST_CHARACTERS:,} characters")
    if not _DEFINES.search(tex):
        return tex
    ahead = _TOKEN.findall(tex)[::-1]  # the next token is the last
    macros: dict[str, _Macro] = {}
    done: list[str] = []
    expansions, size = 0, len(tex)
    while ahead:
        token = ahead.pop()
        if _DEFINES.fullmatch(token):
            _define(token, ahead, macros)
        elif token in macros:
            count, body = macros[token]
            arguments = {f"#{number + 1}": _argument(ahead) for number in range(count)}
            for part in reversed(body):
                replacement = arguments.get(part, [part])
                ahead += reversed(replacement)
                size += sum(map(len, replacement))
                if size > MOST_CHARACTERS:
                    raise TexError(f"{token} expands to more than {MOST_CHARACTERS:,} characters")
            if (expansions := expansions + 1) > _MOST_EXPANSIONS:
                raise TexError(f"{token} expands without end")
        else:
            # A letter must not lengthen the name of the command before it.
            done.append(f" {token}" if token.isalpha() and done and done[-1][1:].isalpha() else token)
    return "".join(done)


def _define(command: str, ahead: list[str], macros: dict[str, _Macro]) -> None:
    starred = _skip(ahead, "*")
    name = "".join(_argument(ahead)).strip()
    count = 0
    while _skip(ahead, f"#{count + 1}"):
        count += 1
    if _skip(ahead, "["):
        digit = "".join(_argument(ahead))
        if digit not in tuple("0123456789") or not _skip(ahead, "]") or _skip(ahead, "["):
            raise TexError(f"{name} must take from 0 to 9 arguments, none of them optional")
        count = int(digit)
    _skip(ahead, "=")
    body = _argument(ahead)
    if command == r"\DeclareMathOperator":
        body = [r"\operatorname", *["*"] * starred, "{", *body, "}"]
    macros[name] = count, body


def _skip(ahead: list[str], token: str) -> bool:
    """Pass white space, and then `token` if it is next."""
    while ahead and ahead[-1].isspace():
        ahead.pop()
    return bool(ahead and ahead[-1] == token and ahead.pop())


def _argument(ahead: list[str]) -> list[str]:
    """One token, or what is inside a pair of braces."""
    if not _skip(ahead, "{") and ahead:
        return [ahead.pop()]
    tokens: list[str] = []
    depth = 1
    while ahead:
        token = ahead.pop()
        depth += (token == "{") - (token == "}")
        if not depth:
            return tokens
        tokens.append(token)
    raise TexError("it ends in the middle of a macro's argument")
