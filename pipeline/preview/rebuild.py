"""One round of a watcher's build: the stages of any build, but output by output, and with no session run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from pipeline.formats import FORMATS
from pipeline.preview.renderers import Renderers
from pipeline.preview.writing import Account
from pipeline.publish.outputs import Outputs
from pipeline.recipe.load import recipe_files
from pipeline.recipe.schema import Recipe
from pipeline.sessions.tasks import tasks_of
from pipeline.stages.gallery import ShownRun, show
from pipeline.stages.plan import Target
from pipeline.stages.prepare import read_recipes, read_settings
from pipeline.stages.publish import publish
from pipeline.stages.render import question_for, render
from pipeline.stages.run import Made, Task
from pipeline.stages.waves import write_in_waves

_GROUP_SOURCES = 500  # describing outputs takes time for each source, and the next save waits for it


def _in_groups(tasks: list[Task]) -> list[list[Task]]:
    groups: list[list[Task]] = [[]]
    for task in tasks:
        if sum(len(each.sources) for each in groups[-1]) >= _GROUP_SOURCES:
            groups.append([])
        groups[-1].append(task)
    return groups


@dataclass
class Round:
    run: ShownRun
    renderers: Renderers
    published: Callable[[Sequence[Made]], None]  # called as soon as outputs/ has changed
    outdated: Callable[[], bool]  # a file has been saved since the round began
    targets: list[Target] = field(default_factory=list)
    pending: list[Target] = field(default_factory=list)  # left to a later round
    stale: list[str] = field(default_factory=list)  # the recipes that have a session to run

    def play(self, names: Sequence[str], more: set[str], unsaved: dict[str, Recipe], held: set[str]) -> None:
        """Build what `build` would for `names`, and `more`, and the `unsaved`; but none that is `held`."""
        run = self.run
        with run.attempt(""):
            settings = read_settings(run.reads)
            # A project with no recipe yet is one in which to ask for documents.
            recipes = read_recipes(run, names) if names or recipe_files(run.reads) else {}
            recipes |= (read_recipes(run, sorted(more)) if more else {}) | unsaved
            free = {name: recipe for name, recipe in recipes.items() if name not in held}
            tasks = write_in_waves(run, free, settings)
            self.stale = [task.name for task in tasks if self._is_stale(task)]
            self._make(run.sound(tasks))

    def conclude(self, accounts: dict[str, Account], unsaved: dict[str, Recipe]) -> None:
        run = self.run
        for name, account in accounts.items():
            self._recall(name, account)
        with run.attempt(""):
            show(run, run.reads.engine.root / "outputs", unsaved)

    def _is_stale(self, task: Task) -> bool:
        sections = self.run.result.sessions.get(task.name, ())
        return sum(section.state == "fresh" for section in sections) < len(list(tasks_of(task)))

    def _make(self, tasks: list[Task]) -> None:
        engine = self.run.reads.engine
        singles = {
            Target(task.name, output.format): replace(task, outputs=(output,))
            for task in tasks
            for output in task.outputs
        }
        self.targets = sorted(singles, key=lambda target: FORMATS[target.format].cost)
        unchanged = []
        for target in self.targets:
            if target.format == "site":
                engine.answer([question_for(target)])
            elif self.outdated() or not self.renderers.settle(engine, target):
                self.pending.append(target)
                continue
            if question_for(target) in engine.ran:
                self._publish([singles[target]])
            else:
                unchanged.append(singles[target])
        if self.pending:
            render(self.run, unchanged)  # for their warnings
            return
        # Their files may have been deleted, their sessions gone stale, or their recipes removed.
        for group in _in_groups(unchanged):
            if not self.outdated():
                self._publish(group)

    def _publish(self, tasks: list[Task]) -> None:
        run, engine = self.run, self.run.reads.engine
        pieces, earlier = render(run, tasks), len(run.result.outputs)
        made = [task for task in tasks if Target(task.name, task.outputs[0].format) in pieces]
        publish(run, made, pieces, Outputs(engine.root / "outputs", engine.folder), recipe_files(run.reads))
        self.published(run.result.outputs[earlier:])

    def _recall(self, name: str, account: Account) -> None:
        """What the lock does not show of the last sessions: what they cost, and why any did not finish."""
        sessions = self.run.result.sessions
        now = {section.path: section for section in sessions.get(name, ())}
        for section in account.sections:
            fresh = section.path in now and now[section.path].state == "fresh"
            if section.state in (("written",) if fresh else ("failed", "waiting")):
                now[section.path] = section
        sessions[name] = tuple(now.values())
        self.run.report(
            name, (it for it in account.diagnostics if name in self.stale or it.severity != "waiting")
        )
