"""The order of a build's recipes: those that write back come before those that may read their pages."""

from collections import defaultdict

from pipeline.diagnostics import Diagnostic
from pipeline.engine import Reads
from pipeline.engine.files import listing, matching
from pipeline.recipe.schema import Recipe, Settings
from pipeline.recipe.select import Selecting, is_page, project_path, select
from pipeline.recipe.written import is_list
from pipeline.stages.prepare import prepare
from pipeline.stages.run import Run, Task
from pipeline.stages.write import write
from pipeline.stages.written import Writers, hide_written, reach, writers


def write_in_waves(run: Run, recipes: dict[str, Recipe], settings: Settings) -> list[Task]:
    """Prepare the recipes, run their sessions and write their pages back. A wave's sessions run together."""
    found = run.reads.ask(writers, None)
    if not found.folders:
        write(run, tasks := prepare(run, recipes), settings)
        return tasks

    from pipeline.stages.writeback import retract, write_back

    recipes = {name: it for name, it in recipes.items() if run.wanted(it)} or recipes
    building = {name for name, it in recipes.items() if it.wiki in run.wanted(it) and it.at.path}
    waves: dict[int, dict[str, Recipe]] = defaultdict(dict)
    for name, recipe in recipes.items():
        waves[_wave(run.reads, found, name, recipe)][name] = recipe
    done: dict[str, Task] = {}
    for number in sorted({*waves, *found.waves.values()}):
        ready = {name: it for name, it in waves[number].items() if not _waits(run, found, name, it)}
        write(run, tasks := prepare(run, ready), settings)
        done |= {task.name: task for task in tasks}
        if writing := [it for it in run.sound(tasks) if it.name in building and _has_text(run, it.name)]:
            write_back(run, writing)
        finished = {task.name for task in run.sound(writing)}
        for name in (name for name, wave in found.waves.items() if wave == number and name not in finished):
            with run.attempt(name):
                retract(run, name, gone_too=name in building)
    return [done[name] for name in recipes if name in done]


def must_follow(reads: Reads, recipes: dict[str, Recipe]) -> set[str]:
    """Those that are to run only once another of these has written its pages."""
    found = reads.ask(writers, None)
    if not (writing := recipes.keys() & found.waves.keys()):
        return set()
    first = min(found.waves[name] for name in writing)
    return {name for name, recipe in recipes.items() if _wave(reads, found, name, recipe) > first}


def _has_text(run: Run, name: str) -> bool:
    """Only a dry run goes on without it."""
    if any(section.state == "would run" for section in run.result.sessions[name]):
        run.unwritten[name] = "its sessions would run"
    return name not in run.unwritten


def _wave(reads: Reads, found: Writers, name: str, recipe: Recipe) -> int:
    if recipe.wiki and name in found.waves:
        return found.waves[name]
    last = max(found.waves.values()) + 1
    if not recipe.sessions or any(reach(recipe, folder) for folder in found.folders.values()):
        return last
    # Its sessions need not wait, unless they read the index or the log, or a source may embed a new page.
    patterns = [project_path(each.path or each.conversation) for each in recipe.sources]
    pages = list(filter(is_page, matching(reads.ask(listing, None), patterns)))
    waits = any(map(is_list, (*patterns, *pages))) or any(b"![" in (reads.read(it) or b"") for it in pages)
    return last if waits else 0


def _waits(run: Run, found: Writers, name: str, recipe: Recipe) -> bool:
    """Whether it is put off, because pages that it reads are yet to be written."""
    above = found.upstream[name] if recipe.wiki and name in found.upstream else found.folders
    late = [it for it in above if it in {*run.failed, *run.unwritten} and reach(recipe, found.folders[it])]
    if not late:
        return False
    hide_written(run.reads)
    asked = Selecting(recipe.sources, recipe.exclude, name if recipe.sessions else "")
    # Sessions that ran on the old pages would be paid for again once a batch or an answer comes.
    # A digest is paid for each day in any case, and a day that it sat out would be in none.
    expected = any(it.state == "waiting" for each in above for it in run.result.sessions.get(each, ()))
    patient = bool(recipe.sessions) and not recipe.moves_daily
    if waits := (expected and patient) or run.reads.answers(select, (asked,))[0].failed:
        run.unwritten[name] = "it waits"
        message = f"{name} waits for the pages of {late[0]}"
    elif run.options.dry_run:
        message = f"{name} may have more to do, once {late[0]} has written its pages"
    else:
        return False
    run.report(name, [Diagnostic(recipe.sources[0].at, message, severity="note")])
    return waits
