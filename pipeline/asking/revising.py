"""A change asked of a written section, as `Options.change` takes it."""

from collections.abc import Mapping

from pipeline.asking.requests import tidied
from pipeline.diagnostics import NOWHERE, Problem, problem
from pipeline.options import Change
from pipeline.recipe.schema import Recipe
from pipeline.recipe.select import project_path
from pipeline.sessions.tasks import tasks_of
from pipeline.stages.prepare import prepare, read_recipes
from pipeline.stages.run import Run

_LISTED = 8


def change(path: str, words: str) -> Change:
    """`path` is the section's file in lock/."""
    if not (words := tidied(words)):
        raise problem(NOWHERE, "the request is empty", 'say what to change, as in "make it shorter"', "usage")
    return Change(path, words)


def change_of(
    run: Run, section: str, words: str, *, item: str = "", unsaved: Mapping[str, Recipe] | None = None
) -> tuple[str, Change]:
    """The recipe's name, and the change. `section` is RECIPE, RECIPE/SESSION, or a file in lock/."""
    name, _, key = project_path(section).removeprefix("lock/").removesuffix(".md").partition("/")
    prepared = prepare(
        run, {name: unsaved[name]} if unsaved and name in unsaved else read_recipes(run, [name])
    )
    if run.failed:
        raise Problem(*run.result.diagnostics)
    tasks = [task for each in prepared for task in tasks_of(each)]
    if not tasks:
        hint = "only what a model wrote can be changed on request; edit the sources instead"
        raise problem(NOWHERE, f"{name} has no written section", hint, "usage")
    found = [task for task in tasks if key in ("", task.key, task.session.id) and item in ("", task.item)]
    if len(found) != 1:
        names = ", ".join(f"{name}/{task.key}" for task in (found or tasks)[:_LISTED])
        message = f'"{section}" names {"several sections" if found else "no section"}'
        raise problem(NOWHERE, message, f"name one, such as: {names}", "usage")
    return name, change(found[0].path, words)
