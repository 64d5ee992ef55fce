"""The commands that make documents, and the one that clears up after them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

Models = Annotated[
    list[str] | None,
    Option("--model", metavar="MODEL", help="Write with this model; repeat it to fall back through several."),
]
Locked = Annotated[bool, Option("--locked", help="Run no session, and exit 3 if one is stale.")]
Refresh = Annotated[bool, Option("--refresh", help="Run every session again, replacing hand edits.")]
DryRun = Annotated[bool, Option("--dry-run", "-n", help="Say what would run and why; change nothing.")]
Strict = Annotated[bool, Option("--strict", help="Treat warnings as errors.")]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, metavar="N", help="Worker processes.  [default: one per core]")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def build(
    recipes: Annotated[
        list[str] | None, Argument(metavar="[RECIPE]...", help="By default, all that are not manual.")
    ] = None,
    formats: Annotated[
        list[str] | None, Option("--format", "-f", metavar="FORMATS", help="Only these, such as pdf,docx.")
    ] = None,
    model: Models = None,
    locked: Locked = False,
    keep_stale: Annotated[
        bool, Option("--keep-stale", help="Run no session, and publish the last text of stale ones.")
    ] = False,
    refresh: Refresh = False,
    dry_run: DryRun = False,
    strict: Strict = False,
    batch: Annotated[
        bool, Option("--batch", help="Send sessions to the batch APIs, at half price; exit 3 until they end.")
    ] = False,
    archive: Annotated[bool, Option("--archive", help="Also write a dated ZIP of the outputs.")] = False,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Read and render on the Dask cluster at this address.")
    ] = None,
    json: Json = False,
) -> None:
    """Bring the recipes' outputs up to date."""
    from pipeline.cli.project import this_project
    from pipeline.cli.running import run_build
    from pipeline.options import Options

    _one_of(locked=locked, keep_stale=keep_stale, refresh=refresh)
    _one_of(locked=locked, keep_stale=keep_stale, batch=batch)
    _one_of(jobs=jobs is not None, scheduler=scheduler is not None)
    options = Options(
        formats=_formats(formats, "--format"),
        model=_split(model),
        locked=locked,
        keep_stale=keep_stale,
        refresh=refresh,
        dry_run=dry_run,
        strict=strict,
        batch=batch,
        archive=archive,
    )
    raise Exit(run_build(this_project(), recipes or (), options, jobs=jobs, json=json, address=scheduler))


def export(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help="Files, folders, globs or page names.")],
    to: Annotated[
        list[str] | None, Option("--to", "-t", metavar="FORMATS", help="Such as pdf,docx.  [default: pdf]")
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", help="A folder, or a file such as notes.pdf.  [default: outputs/]")
    ] = None,
    title: Annotated[str, Option(help="The document's title.", show_default=False)] = "",
    prompt: Annotated[str, Option(help="Have a model write this from the sources.", show_default=False)] = "",
    skill: Annotated[str, Option(help="Have a model write with this skill.", show_default=False)] = "",
    model: Models = None,
    locked: Locked = False,
    refresh: Refresh = False,
    dry_run: DryRun = False,
    strict: Strict = False,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Make documents from sources, with no recipe file."""
    from pipeline.cli.project import this_project
    from pipeline.cli.running import run_build
    from pipeline.formats import FORMATS
    from pipeline.options import Options
    from pipeline.stages.improvise import improvise

    _one_of(locked=locked, refresh=refresh)
    named = out.suffix[1:].lower() if out and out.suffix[1:].lower() in FORMATS else ""
    if out and not named and not out.is_dir() and (out.suffix[1:].isalpha() or out.name == "-"):
        raise BadParameter(
            f"name a folder, or a file that ends in one of: {', '.join(FORMATS)}", param_hint="--out"
        )
    formats = _formats(to, "--to") or (named or "pdf",)
    if named and formats != (named,):
        raise BadParameter(
            f"one .{named} file cannot hold {', '.join(formats)}; name a folder", param_hint="--out"
        )
    here = this_project()
    root, name, recipe = improvise(here, sources, formats, title=title, prompt=prompt, skill=skill)
    options = Options(model=_split(model), locked=locked, refresh=refresh, dry_run=dry_run, strict=strict)
    # What is made from someone else's folder lands here, not there.
    out = out or (None if root == here else here / "outputs" / name)
    raise Exit(run_build(root, {name: recipe}, options, jobs=jobs, json=json, out=out, visiting=root != here))


def clean() -> None:
    """Drop from the cache what no output needs. The lock and the outputs stay."""
    from pipeline.cli.console import Console
    from pipeline.cli.project import this_project
    from pipeline.engine import Engine
    from pipeline.engine.scheduler import Scheduler
    from pipeline.ingest.search import INDEX_FILE
    from pipeline.publish import manifest
    from pipeline.stages.plan import Target
    from pipeline.stages.render import question_for

    engine = Engine(this_project(), Scheduler())
    with engine.session(Console().waiting):
        index = engine.store.folder / INDEX_FILE
        before = engine.store.size() + (index.stat().st_size if index.exists() else 0)
        index.unlink(missing_ok=True)
        artifacts = manifest.read(engine.root / "outputs").artifacts
        engine.keep_only(question_for(Target(each.recipe, each.kind)) for each in artifacts)
    after = engine.store.size()
    print(f"Freed {max(before - after, 0) / 1e6:,.1f} MB; the cache holds {after / 1e6:,.1f} MB.")


def _one_of(**flags: bool) -> None:
    if len(given := [f"--{name.replace('_', '-')}" for name, on in flags.items() if on]) > 1:
        raise BadParameter(f"{' and '.join(given)} cannot be used together")


def _split(values: list[str] | None) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(part.strip() for value in values or () for part in value.split(",") if part.strip())
    )


def _formats(values: list[str] | None, option: str) -> tuple[str, ...]:
    from pipeline.diagnostics import did_you_mean
    from pipeline.formats import FORMATS

    formats = _split([value.lower().replace(".", "") for value in values or ()])
    for name in formats:
        if name not in FORMATS:
            raise BadParameter(f'no format named "{name}"; {did_you_mean(name, FORMATS)}', param_hint=option)
    return formats
