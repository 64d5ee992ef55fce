"""The commands that look into the sources."""

from typing import Annotated

from typer import Argument


def show(
    source: Annotated[str, Argument(metavar="SOURCE", help="A file or a page's name, perhaps with #place.")],
) -> None:
    """Print the Markdown that is made of a source."""
    from pipeline.cli.showing import show_source

    show_source(source)
