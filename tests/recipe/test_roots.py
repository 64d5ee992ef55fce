import pytest


@pytest.fixture
def papers(project, tmp_path):
    folder = tmp_path / "papers"
    (folder / "skills").mkdir(parents=True)
    (folder / "skills/tides.md").write_text("Spring tides. ![[../../secret]] ![[leak]]")
    (tmp_path / "secret.md").write_text("Classified")
    (folder / "leak.md").symlink_to(tmp_path / "secret.md")
    project.write({"wikibake.yaml": "roots:\n  papers: {path: ../papers, description: Research}"})
    return folder


def test_a_root_is_selected_embedded_and_watched_for_changes(project, papers):
    project.write({"a.md": "![[tides]]", "recipes/r.yaml": "sources: [a.md, papers/**]\noutputs: [md]"})
    project.run("build")
    text = (project / "outputs/r/r.md").read_text()
    assert text.count("Spring tides.") == 2
    assert "Classified" not in text
    assert str(papers) not in (project / "outputs/manifest.json").read_text()
    (papers / "skills/tides.md").write_text("Neap tides.")
    assert "papers/skills/tides.md changed" in project.run("build").stdout
    assert sorted(path.name for path in papers.iterdir()) == ["leak.md", "skills"]


@pytest.mark.parametrize(
    ("root", "words"),
    [("up: ..", "overlaps"), ("lock: ../papers", "already names"), ("a/b: ../papers", "cannot name")],
)
def test_a_bad_root(project, root, words):
    project.write({"wikibake.yaml": f"roots:\n  {root}"})
    assert words in (stderr := project.run("build", status=2).stderr)
    assert stderr.startswith("wikibake.yaml:2: ")
