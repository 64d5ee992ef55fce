"""Third stage: make the bytes of each output, or say which would be made."""

from importlib import import_module
from typing import Any

from pipeline.diagnostics import Report
from pipeline.engine import Answer, Job, Question, Reads, Rule, rule
from pipeline.formats import FORMATS
from pipeline.stages.plan import Piece, Target, plan
from pipeline.stages.run import Run, Task


@rule()
def rendered(reads: Reads, target: Target) -> Job[bytes]:
    from pipeline.stages.assemble import assemble

    document = assemble(reads, target, reads.ask(plan, target))
    seconds = FORMATS[target.format].cost * (0.05 + 0.002 * len(document.pages))
    return Job(document.at, seconds, _render, target.format, document)


def _render(report: Report, kind: str, document: object) -> bytes:
    """A renderer is imported only by the process that runs it."""
    data: bytes = import_module(f"pipeline.render.{FORMATS[kind].module}").render(report, document)
    return data


@rule()
def site(reads: Reads, target: Target) -> tuple[Piece, ...]:
    """Stands in front of the site's own rules, so that a fresh site imports none of them."""
    from pipeline.stages.site import site_files

    return reads.ask(site_files, target)


def question_for(target: Target) -> Question:
    step: Rule[Target, Any] = site if target.format == "site" else rendered
    return step.question(target)


def primary_name(target: Target) -> str:
    return "site/index.html" if target.format == "site" else f"{target.recipe}.{target.format}"


def pieces_of(target: Target, answer: Answer[Any]) -> tuple[Piece, ...]:
    return tuple(answer.value) if target.format == "site" else (Piece.of(primary_name(target), answer),)


def render(run: Run, tasks: list[Task]) -> dict[Target, tuple[Piece, ...]]:
    engine = run.reads.engine
    targets = [Target(task.name, output.format) for task in tasks for output in task.outputs]
    targets.sort(key=lambda target: -FORMATS[target.format].cost)
    answers = engine.answer(list(map(question_for, targets)), "Rendering")
    pieces = {}
    for target, answer in zip(targets, answers, strict=True):
        run.report(target.recipe, engine.beneath([answer.question])[0])
        with run.attempt(target.recipe):
            pieces[target] = pieces_of(target, answer)
    return pieces
