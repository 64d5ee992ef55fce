"""Rules: the functions whose answers the engine records and keeps."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_args, get_origin, get_type_hints, overload

import msgspec

from pipeline.engine.jobs import Job

if TYPE_CHECKING:
    from pipeline.engine.core import Reads

A = TypeVar("A")
T = TypeVar("T")

# A rule's name, a space, and its argument as JSON.
Question = str

_RULES: dict[str, Rule[Any, Any]] = {}
_to_json = msgspec.json.Encoder(order="deterministic").encode


class Rule(Generic[A, T]):
    """A function of `(reads, argument)` that learns about the world through `reads` alone.

    Its argument and result are anything that msgspec can store, as their annotations describe them.
    """

    def __init__(self, run: Callable[[Reads, A], T | Job[T]], *, quiet: bool, outside: bool) -> None:
        self.run = run
        self.name = f"{run.__module__.removeprefix('pipeline.')}:{run.__name__}"
        self.quiet = quiet
        self.outside = outside
        self.explain: Callable[[A, T | None, T], str] | None = None
        _RULES[self.name] = self

    def question(self, argument: A) -> Question:
        return f"{self.name} {_to_json(argument).decode()}"

    def explainer(self, explain: Callable[[A, T | None, T], str]) -> Callable[[A, T | None, T], str]:
        """Register the words for a change in this rule's answer, given the old one and the new."""
        self.explain = explain
        return explain

    def argument(self, question: Question) -> A:
        return self._decoders[0](question.partition(" ")[2])

    def decode(self, data: bytes) -> T:
        return self._decoders[1](data)

    @cached_property
    def _decoders(self) -> tuple[Callable[[str], A], Callable[[bytes], T]]:
        *_, argument, result = get_type_hints(self.run, localns={"Reads": Any}).values()
        for option in (result, *get_args(result)):
            if get_origin(option) is Job:
                (result,) = get_args(option)
        decode: Any = bytes if result is bytes else msgspec.msgpack.Decoder(result).decode
        return msgspec.json.Decoder(argument).decode, decode


class _Decorator:
    def __init__(self, quiet: bool, outside: bool) -> None:
        self.quiet, self.outside = quiet, outside

    @overload
    def __call__(self, run: Callable[[Reads, A], Job[T]]) -> Rule[A, T]: ...
    @overload
    def __call__(self, run: Callable[[Reads, A], T | Job[T]]) -> Rule[A, T]: ...
    def __call__(self, run: Callable[[Reads, A], T | Job[T]]) -> Rule[A, T]:
        return Rule(run, quiet=self.quiet, outside=self.outside)


def rule(*, quiet: bool = False, outside: bool = False) -> _Decorator:
    """Make a function a rule.

    A `quiet` rule only looks around (for a link's target, say): the warnings and the files beneath it
    are not counted as its asker's. An `outside` rule reads the world directly, so every build reruns it.
    """
    return _Decorator(quiet, outside)


def given(run: Callable[[Reads, A], T]) -> Rule[A, T]:
    """A rule whose answer is supplied by `Engine.give`; the function is the answer when none was."""
    return Rule(run, quiet=False, outside=True)


def rule_of(question: Question) -> Rule[Any, Any]:
    """Rules are imported only when they must run, so a build with nothing to do loads few of them."""
    name = question.partition(" ")[0]
    if name not in _RULES:
        import_module(f"pipeline.{name.partition(':')[0]}")
    return _RULES[name]
