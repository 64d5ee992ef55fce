"""The wikibake command. Each command imports its work only when it runs."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import pipeline
from pipeline.cli import asking, building, checking, reading, skills, starting, tracing, watching

app = typer.Typer(
    help="make for a knowledge base: recipes turn a wiki into PDF, Word, PowerPoint, Excel and HTML.",
    no_args_is_help=True,
    add_completion=False,
    # Drawing help with rich would double the time that --help takes.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    starting.init,
    building.build,
    watching.watch,
    building.export,
    asking.ask,
    checking.check,
    reading.show,
    reading.search,
    skills.skills,
    tracing.trace,
    building.clean,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wikibake {pipeline.__version__}")
        raise typer.Exit


@app.callback()
def _before_command(
    directory: Annotated[
        Path | None,
        typer.Option("--directory", "-C", exists=True, file_okay=False, help="Work as if started there."),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    if directory:
        os.chdir(directory)


def main() -> None:
    # A build makes millions of small objects and hardly any cycles.
    gc.set_threshold(1_000_000)
    try:
        app(prog_name="wikibake")
    except Exception as error:
        from pipeline.diagnostics import explain_failure

        diagnostics = explain_failure(error)
        print(*diagnostics, sep="\n", file=sys.stderr)
        sys.exit(2 if any(each.severity == "usage" for each in diagnostics) else 1)
    finally:
        gc.freeze()  # or Python looks through them all once more on its way out
