"""The schemas that editors get agree with what a build accepts."""

import json

import pytest
import yaml
from jsonschema import Draft7Validator

from pipeline.diagnostics import Place, Problem
from pipeline.recipe.json_schema import schema_files
from pipeline.recipe.schema import Recipe, Settings
from pipeline.typed_yaml import load
from tests.conftest import CHECKOUT

FILES = schema_files()


def accepted(text, kind):
    """By the schema, and by a build."""
    schema = json.loads(FILES[f"{kind.__name__.lower()}.schema.json"])
    valid = Draft7Validator(schema).is_valid(json.loads(json.dumps(yaml.safe_load(text), default=str)))
    try:
        load(text, kind, Place("file", 1))
    except Problem:
        return valid, False
    return valid, True


@pytest.mark.parametrize("name", FILES)
def test_the_committed_schemas_are_current_and_describe_every_key(name):
    Draft7Validator.check_schema(json.loads(FILES[name]))
    assert '"description": ""' not in FILES[name], "add the key to pipeline/recipe/descriptions.yaml"
    assert (CHECKOUT / "schemas" / name).read_text(encoding="utf-8") == FILES[name], (
        "run: python -m pipeline.recipe.json_schema schemas"
    )


def test_our_own_files_are_accepted():
    recipes = list(CHECKOUT.glob("recipes/*.yaml"))
    assert recipes
    for path, kind in [(CHECKOUT / "wikibake.yaml", Settings), *((path, Recipe) for path in recipes)]:
        assert accepted(path.read_text(encoding="utf-8"), kind) == (True, True), path


@pytest.mark.parametrize(
    ("text", "kind", "good"),
    [
        ("{sources: wiki, outputs: pdf, title: no, date: 2027, manual: 'yes', exclude: }", Recipe, True),
        ("{sources: [{page: A, depth: 1}, {since: 7}], outputs: {format: docx, from: a}}", Recipe, True),
        ("{sources: wiki, outputs: md, sessions: {id: a, prompt: Go., budget: {tokens: 5}}}", Recipe, True),
        ("{sources: wiki}", Recipe, False),
        ("{sources: wiki, outputs: pdf, titel: A}", Recipe, False),
        ("{sources: wiki, outputs: [pdff]}", Recipe, False),
        ("{sources: {page: A, depth: -1}, outputs: pdf}", Recipe, False),
        ("{sources: wiki, outputs: pdf, sessions: [{prompt: Go.}]}", Recipe, False),
        ("{sources: wiki, outputs: pdf, at: here}", Recipe, False),
        ("# nothing", Settings, True),
        ("{model: local, roots: {papers: ../papers}}", Settings, True),
        ("{budget: {tokens: lots}}", Settings, False),
        ("{models: {office: {api: soap, name: a}}}", Settings, False),
    ],
)
def test_the_schema_and_a_build_agree(text, kind, good):
    assert accepted(text, kind) == (good, good)
