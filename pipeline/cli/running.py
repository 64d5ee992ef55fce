"""Running one build for a command, and printing what came of it."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.build import build
from pipeline.cli.console import Console
from pipeline.cli.project import engine_for
from pipeline.cli.summary import as_json, summary
from pipeline.engine.jobs import ClusterFailure
from pipeline.options import Options
from pipeline.recipe.schema import Recipe
from pipeline.stages.run import Result


def run_build(
    root: Path,
    wanted: Sequence[str] | dict[str, Recipe],
    options: Options,
    *,
    jobs: int | None,
    json: bool,
    out: Path | None = None,
    visiting: bool = False,
    address: str | None = None,
) -> int:
    """Returns the exit status. No cache is left in a project that we are only `visiting`."""
    console = Console(root)
    first_look = options.dry_run and not (root / ".wikibake").exists()
    with engine_for(root, console, jobs, leave_no_cache=visiting or first_look, address=address) as engine:
        try:
            result = build(engine, wanted, options, console, out)
        except ClusterFailure as failure:
            console.report(failure.diagnostic)
            if json:
                print(as_json(Result(status=1, diagnostics=[failure.diagnostic]), ""))
            return 1
        packed = ""
        if options.archive and not options.dry_run:
            from pipeline.stages.archive import archive

            packed = archive(engine, result, options, console)
    print(as_json(result, packed) if json else "\n".join(summary(result, options, packed)))
    return result.status
