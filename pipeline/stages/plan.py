"""What one output is to be made of."""

from msgspec import Struct

from pipeline.diagnostics import NOWHERE, Place
from pipeline.document.theme import Theme
from pipeline.engine import Answer, Question, Reads, given
from pipeline.engine.files import paths_changed


class Target(Struct, frozen=True):
    recipe: str
    format: str


class Part(Struct, frozen=True, array_like=True):
    """A source, or a session's text in lock/."""

    path: str
    scope: str = ""  # names what it may embed
    title: str = ""  # for text that has none of its own


class Plan(Struct, frozen=True):
    parts: tuple[Part, ...] = ()
    title: str = ""
    subtitle: str = ""
    author: str = ""
    date: str = ""
    lang: str = ""
    theme: Theme = Theme()
    template: str = ""
    css: str = ""
    at: Place = NOWHERE
    file: str = ""  # one that a session made, which is the output


class Piece(Struct, frozen=True, array_like=True):
    """A file of an output. Its bytes stay in the cache, as the answer to `question`, until wanted."""

    name: str
    question: Question
    digest: str
    size: int

    @classmethod
    def of(cls, name: str, answer: Answer[bytes]) -> "Piece":
        if answer.failed:
            answer.value  # noqa: B018 (raises its Problem)
        return cls(name, answer.question, answer.digest, answer.size)


@given
def plan(reads: Reads, target: Target) -> Plan:
    return Plan()


@plan.explainer
def _plan_changed(target: Target, old: Plan | None, new: Plan) -> str:
    before, after = (tuple(part.path for part in each.parts) for each in (old or new, new))
    return "the recipe changed" if before == after else paths_changed(target, before, after)
