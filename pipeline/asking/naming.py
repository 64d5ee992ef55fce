"""A name for a requested recipe: the same for the same request, and no other recipe's."""

from collections.abc import Collection
from itertools import count

from msgspec.structs import replace

from pipeline.asking.offers import OFFERS
from pipeline.asking.saving import is_ours, written_form
from pipeline.document.anchors import slug
from pipeline.engine import Reads
from pipeline.publish import manifest
from pipeline.recipe import load
from pipeline.recipe.schema import Output, Recipe
from pipeline.sessions.lock import digest

_LONGEST_LABEL = 40
_DIGITS = 6


def named(reads: Reads, label: str, recipe: Recipe) -> tuple[str, Recipe, bool]:
    """Its name; the recipe, with all that was asked under that name before; and whether it has a file."""
    words = slug(label or "sources")
    if len(words) > _LONGEST_LABEL:
        words = words[:_LONGEST_LABEL].rpartition("-")[0] or words[:_LONGEST_LABEL]
    kinds = (slug(session.id)[:20] for session in recipe.sessions)
    stem = "-".join((words, *kinds, digest(_essence(recipe))[:_DIGITS]))
    files = {name.casefold(): paths for name, paths in load.recipe_files(reads).items()}
    for number in count(1):
        name = stem if number == 1 else f"{stem}-{number}"
        if name not in files:
            break
        (answer,) = reads.answers(load.recipe, files[name][:1])
        if answer.failed or _essence(saved := answer.value) != _essence(recipe):
            continue
        formats = [output.format for output in saved.outputs]
        if is_ours(reads, files[name][0]):
            return name, _with(replace(recipe, model=recipe.model or saved.model), formats), True
        # The user has made it their own, perhaps with a theme: it stands, if it makes what is asked.
        if all(output.format in formats for output in recipe.outputs):
            return name, saved, True
    made = manifest.read(reads.engine.root / "outputs").artifacts
    return name, _with(recipe, [artifact.kind for artifact in made if artifact.recipe == name]), False


def _essence(recipe: Recipe) -> str:
    """What its text is written from, whatever the formats."""
    return repr(written_form((recipe.sources, recipe.exclude, recipe.sessions)))


def _with(recipe: Recipe, formats: Collection[str]) -> Recipe:
    outputs = {output.format: output for output in recipe.outputs}
    by_skill = {session.skill: (session.id,) for session in recipe.sessions if recipe.sessions[1:]}
    for kind, offer in OFFERS.items():
        if kind in formats and kind not in outputs:
            outputs[kind] = Output(format=kind, from_=by_skill.get(offer.skill, ()))
    return replace(recipe, outputs=tuple(outputs[kind] for kind in OFFERS if kind in outputs))
