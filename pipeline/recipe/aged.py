"""What a recipe would select if it had no dates: a source that has only grown too old is still public."""

from msgspec.structs import replace

from pipeline.engine import Reads
from pipeline.recipe.schema import Recipe
from pipeline.recipe.select import Selecting, select


def of_any_day(reads: Reads, name: str, recipe: Recipe) -> tuple[str, ...]:
    ever = tuple(replace(it, since="1000", until="") if it.dated else it for it in recipe.sources)
    return reads.ask(select, Selecting(ever, recipe.exclude, name)).paths
