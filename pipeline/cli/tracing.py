"""The command that shows what sessions were sent, and what they did."""

from typing import Annotated

from typer import Argument, Option


def trace(
    session: Annotated[
        str, Argument(metavar="[RECIPE[/SESSION]]", help="By default, list them all.", show_default=False)
    ] = "",
    json: Annotated[bool, Option("--json", help="Print each session's events as JSON.")] = False,
) -> None:
    """Show the full exchange of a session's last run."""
    from pipeline.cli.console import emit
    from pipeline.cli.exchanges import as_json, exchange, find, overview
    from pipeline.cli.project import this_project

    traces = find(this_project(), session)
    if json:
        emit(as_json(traces))
    elif session:
        emit("\n".join(exchange(events) for events in traces.values()))
    else:
        emit(overview(traces))
