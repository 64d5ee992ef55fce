"""The commands that look into the sources."""

from typing import Annotated

from typer import Argument, Option


def show(
    source: Annotated[str, Argument(metavar="SOURCE", help="A file or a page's name, perhaps with #place.")],
) -> None:
    """Print the Markdown that is made of a source."""
    from pipeline.cli.showing import show_source

    show_source(source)


def search(
    query: Annotated[list[str], Argument(metavar="QUERY...", help="Words to look for, in any language.")],
    limit: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="How many passages.")] = 10,
    json: Annotated[bool, Option("--json", help="Print a list of {source, text}.")] = False,
) -> None:
    """Find the passages that best match some words."""
    from pipeline.cli.searching import search_project

    search_project(" ".join(query), limit, json=json)
