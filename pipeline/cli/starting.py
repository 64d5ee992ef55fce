"""The `init` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def init(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", file_okay=False, help="By default, the working folder.")
    ] = None,
    github: Annotated[bool, Option("--github", help="Also add workflows for GitHub Actions.")] = False,
) -> None:
    """Start a project, or add to a vault what it lacks. Nothing is overwritten."""
    import shlex
    import sys

    from pipeline.cli.console import emit
    from pipeline.diagnostics import Report
    from pipeline.starter.project import start

    report, changed = Report(), False
    for line in start(report, (folder or Path()).resolve(), github=github):
        emit(f"{line}\n")
        changed = True
    for found in report.diagnostics:
        print(found, file=sys.stderr)
    command = f"wikibake -C {shlex.quote(str(folder))} build" if folder else "wikibake build"
    emit(f"Next: {command}\n" if changed else "Nothing to add.\n")
