import hashlib
import json
import uuid
from datetime import datetime

import pytest


@pytest.fixture
def built(project):
    project.write(
        {"wiki/a.md": "Alpha", "recipes/one.yaml": "title: One\nsources: [wiki]\noutputs: [md, html]"}
    )
    project.write({"b.md": "Beta", "recipes/two.yaml": "sources: [b.md]\noutputs: [md]"})
    project.run("build", env={"SOURCE_DATE_EPOCH": "86400"})
    return project


def listed(project):
    return {f"{each['recipe']}.{each['kind']}": each for each in project.manifest()["artifacts"]}


def on_disk(project):
    return sorted(path.name for path in (project / "outputs").glob("*/*"))


def test_the_manifest_describes_the_real_file(built):
    artifact, data = listed(built)["one.html"], (built / "outputs/one/one.html").read_bytes()
    assert built.manifest()["version"] == 1
    assert artifact == artifact | {
        "id": str(uuid.UUID(artifact["id"])),
        "renderer": "iframe",
        "primaryFile": "one.html",
        "metadata": {
            "title": "One",
            "createdAt": "1970-01-02T00:00:00+00:00",
            "sourceConversationId": "",
            "sourceSkill": "",
            "sourceKbPath": ".",
            "sizeBytes": len(data),
        },
        "files": [
            {
                "name": "one.html",
                "sizeBytes": len(data),
                "mimeType": "text/html",
                "sha256": hashlib.sha256(data).hexdigest(),
            }
        ],
        "inputs": [{"path": "wiki/a.md", "sha256": hashlib.sha256(b"Alpha").hexdigest()}],
        "sessions": [],
    }
    assert listed(built)["one.md"]["renderer"] == "download-only"


def test_ids_stay_and_only_changed_bytes_get_a_new_time(built):
    before = listed(built)
    built.write({"b.md": "Changed"}).run("build")
    after = listed(built)
    assert [each["id"] for each in after.values()] == [each["id"] for each in before.values()]
    assert after["one.md"] == before["one.md"]
    assert datetime.fromisoformat(after["two.md"]["metadata"]["createdAt"]).year > 2020


def test_only_our_own_files_are_pruned(built):
    built.write({"outputs/one/mine.txt": "keep", "recipes/one.yaml": "sources: [wiki]\noutputs: [md]"})
    (built / "recipes/two.yaml").unlink()
    built.run("build")
    assert on_disk(built) == ["mine.txt", "one.md"]
    assert list(listed(built)) == ["one.md"]
    assert not (built / "outputs/two").exists()


def test_a_failed_or_unselected_recipe_keeps_its_outputs(built):
    before = listed(built)
    built.run("build", "one", "--format", "md")
    built.write({"recipes/two.yaml": "sorces: [b.md]", "wiki/a.md": b"caf\xe9"})
    assert "wiki/a.md:1: is not UTF-8" in built.run("build", status=2).stderr
    assert listed(built) == before
    assert on_disk(built) == ["one.html", "one.md", "two.md"]


def test_a_removed_or_edited_output_is_put_back(built):
    good = (built / "outputs/two/two.md").read_text()
    (built / "outputs/one/one.md").unlink()
    said = built.write({"outputs/two/two.md": "scribble"}).run("build").stdout
    assert "one/one.md was missing" in said
    assert "two/two.md was different" in said
    assert (built / "outputs/two/two.md").read_text() == good


def test_an_output_that_cannot_be_replaced_holds_back_its_recipe_alone(built):
    (built / "outputs/one/one.html").unlink()
    (built / "outputs/one/one.html").mkdir()
    done = built.write({"wiki/a.md": "Changed", "b.md": "Changed"}).run("build", status=1)
    assert "outputs/one/one.html: cannot be written" in done.stderr
    assert "Alpha" in (built / "outputs/one/one.md").read_text()
    assert "Changed" in (built / "outputs/two/two.md").read_text()


def test_a_manifest_cannot_have_files_removed_outside_outputs(built):
    manifest = built.manifest()
    manifest["artifacts"][0]["files"][0]["name"] = "../../b.md"
    built.write({"outputs/manifest.json": json.dumps(manifest)}).run("build")
    assert (built / "b.md").read_text() == "Beta"


def test_a_damaged_manifest_is_made_again_and_a_later_one_is_left_alone(built):
    before = list(listed(built))
    built.write({"outputs/manifest.json": "<<<<<<< HEAD"}).run("build")
    assert list(listed(built)) == before
    built.write({"outputs/manifest.json": '{"version": 2}'})
    assert "upgrade wikibake" in built.run("build", status=1).stderr
