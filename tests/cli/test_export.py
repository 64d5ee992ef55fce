import pytest


@pytest.fixture
def vault(project):
    return project.write({"notes/Tide Pool.md": "Crabs and ![[shell]]", "shell.md": "limpets"})


def test_export_needs_no_recipe_and_survives_a_build(vault):
    vault.run("export", "notes/Tide Pool.md", "--to", "md,HTML")
    vault.write({"recipes/r.yaml": "sources: [shell.md]\noutputs: [md]"}).run("build")
    assert "limpets" in (vault / "outputs/Tide-Pool/Tide-Pool.md").read_text()
    titles = [(each["kind"], each["metadata"]["title"]) for each in vault.manifest()["artifacts"]]
    assert titles[:2] == [("html", "Tide Pool"), ("md", "Tide Pool")]


def test_export_does_not_replace_a_recipes_output(vault):
    vault.write({"recipes/shell.yaml": "sources: [notes]\noutputs: [md]"}).run("build")
    vault.run("export", "shell.md", "--to", "md")
    assert "Crabs" in (vault / "outputs/shell/shell.md").read_text()
    assert "limpets" in (vault / "outputs/shell-export/shell-export.md").read_text()


def test_out_names_a_file_or_a_folder(vault, tmp_path):
    vault.run("export", "tide pool", "--out", tmp_path / "one.html")
    vault.run("export", "notes", "--to", "md", "--out", tmp_path / "many")
    assert "Crabs" in (tmp_path / "one.html").read_text()
    assert "Crabs" in (tmp_path / "many/notes.md").read_text()


def test_out_never_replaces_a_source(vault):
    assert "is a source" in vault.run("export", "shell.md", "--to", "md", "--out", ".", status=2).stderr
    assert (vault / "shell.md").read_text() == "limpets"


def test_a_folder_elsewhere_is_left_as_it_was(vault, new_project):
    here = new_project()
    here.run("export", vault.root, "--to", "md")
    assert "Crabs" in (here / "outputs/project/project.md").read_text()
    assert sorted(path.name for path in vault.root.iterdir()) == ["notes", "shell.md"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["export", "shel.md"], 'did you mean "shell.md"?'),
        (["export", "shell.md", "--to", "doc"], 'did you mean "docx"?'),
        (["export", "shell.md", "--to", "md,pdf", "--out", "a.pdf"], "name a folder"),
        (["build", "--locked", "--refresh"], "cannot be used together"),
        (["build"], "no recipes"),
    ],
)
def test_bad_usage(vault, arguments, words):
    assert words in vault.run(*arguments, status=2).stderr
