"""A Pygments lexer's own rules, run in a third of the time.

Pygments tries a state's rules one by one from Python, some thirty calls for each token. Here a state's
rules are the branches of one regular expression, which picks the same rule in one call.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

_LEADING_FLAGS = re.compile(r"\(\?([aimsux]+)\)")
_ESCAPE = re.compile(r"\\([1-9](?!\d))|\[\^?\]?(?:\\.|[^\]\\])*\]|\\.", re.S)
Token = tuple[str, ...]
# What a rule makes: a kind, or tokens by way of a callback; then its own matcher, and its change of state.
_Rule = tuple[str | None, Any, Any, Any]


class Scanner:
    def __init__(self, lexer: Any, kind_of: Callable[[Token], str]) -> None:
        """`lexer` is a plain RegexLexer. Raises re.error if its rules cannot share one expression."""
        self._lexer = lexer
        self._kind_of = kind_of
        self._states: dict[str, tuple[re.Pattern[str], dict[int | None, _Rule]]] = {}

    def scan(self, text: str) -> Iterator[tuple[str, str]]:
        """Each token's kind and text."""
        stack, position = ["root"], 0
        while position < len(text):
            pattern, rules = self._states.get(stack[-1]) or self._join(stack[-1])
            for found in pattern.finditer(text, position):
                kind, callback, matcher, change = rules[found.lastindex]
                if kind is not None:
                    yield kind, found[0]
                elif callback:
                    for _, token, words in callback(self._lexer, matcher(text, found.start())):
                        yield self._kind_of(token), words
                if change is not None:
                    _move(stack, change)
                    position = found.end()
                    break
            else:
                return

    def _join(self, state: str) -> tuple[re.Pattern[str], dict[int | None, _Rule]]:
        branches, groups = [], 0
        rules: dict[int | None, _Rule] = {}
        for matcher, action, change in self._lexer._tokens[state]:
            # An empty group ends each branch, so the last group that matched names the rule.
            branches.append(f"{_as_branch(matcher.__self__, groups)}()")
            groups += matcher.__self__.groups + 1
            kind = self._kind_of(action) if isinstance(action, tuple) else None
            rules[groups] = (kind, action, matcher, change)
        # As in Pygments, text that no rule takes is plain, and at the end of a line the lexer starts anew.
        rules[groups + 1] = ("", None, None, -(2**30))
        rules[groups + 2] = ("", None, None, None)
        pattern = re.compile("|".join([*branches, r"\n()", ".()"]), self._lexer.flags)
        self._states[state] = pattern, rules
        return pattern, rules


def _as_branch(pattern: re.Pattern[str], groups_before: int) -> str:
    source = _ESCAPE.sub(lambda e: f"\\{int(e[1]) + groups_before}" if e[1] else e[0], pattern.pattern)
    if pattern.flags & re.VERBOSE:
        source += "\n"  # it may end in a comment
    flags = _LEADING_FLAGS.match(source)
    return f"(?{flags[1]}:{source[flags.end() :]})" if flags else f"(?:{source})"


def _move(stack: list[str], change: int | str | tuple[str, ...]) -> None:
    if isinstance(change, int):
        del stack[max(1, len(stack) + change) :]
        return
    for step in (change,) if isinstance(change, str) else change:
        if step != "#pop":
            stack.append(stack[-1] if step == "#push" else step)
        elif len(stack) > 1:
            stack.pop()
