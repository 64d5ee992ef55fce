"""The repository's own wiki builds from its committed lock."""

import shutil

from tests.conftest import CHECKOUT


def test_the_example_builds_with_no_model_and_changes_no_committed_file(project):
    for folder in ("wiki", "raw", "recipes", "lock", "skills"):
        shutil.copytree(CHECKOUT / folder, project / folder)
    shutil.copy(CHECKOUT / "wikibake.yaml", project.root)
    before = {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}
    project.run("build", "--strict")
    assert before == {path: path.read_bytes() for path in before}
    brief = (project / "outputs/board-brief/board-brief.md").read_text(encoding="utf-8")
    assert "182,400" in brief
    assert "wiki/projects/New slipway.md" in brief
    handbook = (project / "outputs/handbook/handbook.md").read_text(encoding="utf-8")
    assert "£1,687,200" in handbook
    assert "Night boat" not in handbook
    assert "closer than the minutes" not in handbook
