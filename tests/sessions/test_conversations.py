"""Sessions over conversations: what a model is sent, and replay where the export is absent."""

import json
import shutil

import pytest

from tests.ingest.chats.exports import chatgpt, encoded, zipped

KEY = "ghp_" + "a1B2" * 9
PRICING = chatgpt("p1", "Mug prices", f"What do mugs cost? {KEY}", "Twelve pounds.")
OTHER = chatgpt("g1", "Glazes", "Which glaze?", "Celadon.", day="2026-08-01")
RECIPE = """
    sources: [wiki/a.md, {{conversation: {0}, match: mugs}}]
    sessions:
      - {{id: each, for_each: {0}, prompt: "Sum up {{{{ item.title }}}}."}}
      - {{id: all, needs: [each], prompt: Report with {1}.}}
    outputs: [md, html]
"""


@pytest.mark.parametrize("path", ["raw/e.zip", "raw/e.json"])
def test_a_session_depends_on_its_thread_alone_and_replays_without_it(project, server, path):
    def export(*chats):
        project.write({path: zipped({"conversations.json": chats}) if "zip" in path else encoded(chats)})

    def outputs():
        return [(project / f"outputs/r/r.{kind}").read_bytes() for kind in ("md", "html")]

    recipe = RECIPE.format(path, KEY)
    project.write({"wiki/a.md": "A page.", "recipes/r.yaml": recipe, "wikibake.yaml": server.settings()})
    export(PRICING)
    server.script = lambda call: f"Twelve pounds.^[{path}#p1#message=2]"
    project.run("build", "--strict")
    calls = server.take()
    assert len(calls) == 2
    assert all("Twelve" in call.user and "a1B2" not in str(call.body) for call in calls)
    before = outputs()
    assert b"message 2" in before[0]
    assert f"Mug prices ({path}#p1)".encode() in before[0]

    export(OTHER, PRICING)
    project.run("build", "--locked", "--strict")
    (project / path).unlink()
    for options in (("--locked",), ()):
        for folder in (".wikibake", "outputs"):
            shutil.rmtree(project / folder)
        assert f"{path}: is absent" in project.run("build", "--strict", *options).stderr
        assert outputs() == before

    project.write({"wiki/a.md": "Edited."})
    assert f"cannot run without {path}" in project.run("build", status=3).stderr
    project.write({"recipes/r.yaml": recipe.replace(path, "raw/typo.zip")})
    assert "no file matches" in project.run("build", status=2).stderr
    assert not server.take()


def test_an_outside_folder_need_not_be_there(project, server):
    papers = project.root.parent / "papers"
    papers.mkdir()
    (papers / "a.md").write_text("# Ash glazes\n\nAsh melts.\n")
    recipe = "sources: [papers]\nsessions: [{id: s, for_each: papers, prompt: Sum up.}]\noutputs: [md]"
    settings = json.dumps(
        json.loads(server.settings()) | {"roots": {"papers": {"path": "../papers", "description": "Papers"}}}
    )
    project.write({"recipes/r.yaml": recipe, "wikibake.yaml": settings})
    server.script = ["Ash melts.^[papers/a.md]"]
    project.run("build", "--strict")
    before = (project / "outputs/r/r.md").read_text()
    shutil.rmtree(papers)
    assert "is absent" in project.run("build", "--locked", "--strict").stderr
    assert (project / "outputs/r/r.md").read_text() == before
