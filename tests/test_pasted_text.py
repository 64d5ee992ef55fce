"""Recipes and pages as they are after being copied from a chat, a web page or a terminal."""

import pytest

RECIPE = "title: Kilns\nsources:\n  - wiki/**\noutputs:\n  - format: md\n"


@pytest.mark.parametrize(
    "recipe", [f"```yaml\n{RECIPE}```\n", RECIPE.replace(" ", "\u00a0"), RECIPE.replace("\n", "\u00a0\r\n")]
)
def test_a_pasted_recipe_builds(project, recipe):
    project.write({"wiki/a.md": "Cone six.", "recipes/doc.yaml": recipe.encode()}).run("build", "--strict")
    assert "Cone six." in (project / "outputs/doc/doc.md").read_text()


def test_a_fence_moves_no_line_number(project):
    project.write({"recipes/doc.yaml": f"```yaml\n{RECIPE}colour: red\n```\n"})
    assert 'recipes/doc.yaml:7: unknown key "colour"' in project.run("build", status=2).stderr


def test_a_pasted_page_reads_as_a_typed_one(project):
    project.write({"a.md": "---\ntitle:\u00a0Kilns\ndraft:\u00a0false\n---\n\x1b[1;32mPassed\x1b[0m today"})
    done = project.run("show", "a.md")
    assert done.stdout.endswith("# Kilns\n\nPassed today\n")
    assert not done.stderr
