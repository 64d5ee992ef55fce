"""When a session runs again, and what lock/ holds."""

import json
import shutil

import pytest

from tests.sessions.studio import GLAZE, KILN, SUMMARY, locked_files, published, read, recipe

RECORD = "lock/review/summary.json"
EACH = "{id: each, for_each: wiki/**/*.md, prompt: 'On {{ item.title }} at {{ item.path }}.'}"


def why(project, *flags):
    """The reasons that a dry run gives."""
    sessions = json.loads(project.run("build", "--dry-run", "--json", *flags).stdout)["sessions"]
    return [session["reason"] for session in sessions if session["state"] == "would run"]


def test_a_checkout_builds_from_the_lock_alone(studio, server):
    server.script = ["It is hot.^[wiki/kiln.md#Firing]"]
    studio.run("build", "--strict")
    output, locked = published(studio), locked_files(studio)
    assert "It is hot." in output and len(server.take()) == 1
    assert json.loads(read(studio, RECORD))["version"] == 1
    assert not any(text in read(studio, RECORD) for text in ("relined", str(studio.root), server.url))

    imports = studio.run("build", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "pipeline.sessions.stage" in loaded
    assert not loaded & {"openai", "anthropic", "jinja2", "yaml", "xllamacpp", "httpx2", "pyromark"}
    assert locked_files(studio) == locked

    for folder in (".wikibake", "outputs"):
        shutil.rmtree(studio / folder)
    (studio / "wikibake.yaml").unlink()
    for path in filter(lambda path: path.is_file(), studio.root.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    studio.run("build", "--locked", "--strict")
    assert published(studio) == output and not server.calls


def test_the_first_difference_is_the_reason(studio, server):
    session = "{id: summary, skill: house, prompt: Sum up.}"
    start = {
        "wiki/kiln.md": f"{KILN}\n![[shelf]] ![[later]] ![[diary]] [[linked]]\n",
        "wiki/glaze.md": GLAZE,
        "notes/shelf.md": "Shelves warp.",
        "notes/linked.md": "Only linked.",
        "notes/diary.md": "---\nprivate: true\n---\nSecret.",
        "skills/house/SKILL.md": "Be brief.",
        **recipe(session),
    }
    studio.write(start).run("build")
    assert "Shelves warp." in server.take()[0].user
    assert "diary" not in read(studio, RECORD)
    harmless = {"notes/linked.md": "Edited.", "notes/diary.md": "---\nprivate: true\n---\nOther."}
    for change, reasons in [
        (harmless | recipe(session, more="title: New\n"), []),
        ({"wiki/glaze.md": "Other."}, ["wiki/glaze.md changed"]),
        ({"notes/shelf.md": "Other."}, ["notes/shelf.md changed"]),
        ({"notes/later.md": "Here now."}, ["notes/later.md was added"]),
        ({"wiki/clay.md": "New."}, ["wiki/clay.md was added"]),
        ({"purpose.md": "Pots."}, ["purpose.md was added"]),
        ({"skills/house/SKILL.md": "Be long."}, ["skills/house/SKILL.md changed"]),
        (recipe(session.replace("house", "report")), ["its skill changed"]),
        (recipe(session.replace("Sum", "Add")), ["its prompt changed"]),
    ]:
        assert why(studio.write(change)) == reasons
        for path in change:
            (studio / path).unlink()
        studio.write(start)
    assert why(studio, "--model", "local,office") == []
    assert why(studio, "--model", "local") == ["it was written by office:scripted, not local"]
    studio.run("build", "--locked", "--model", "local")
    (studio / "wiki/glaze.md").unlink()
    assert why(studio) == ["wiki/glaze.md was removed"]
    assert not server.calls


def test_locked_keep_stale_and_refresh(studio, server):
    assert "has not been written" in studio.run("build", "--locked", status=3).stderr
    studio.run("build", "--keep-stale", status=3)
    assert why(studio) and not (studio / "lock").exists()
    server.script = ["First.", "Second.", "Third."]
    studio.run("build")
    studio.write({"wiki/kiln.md": "Rebuilt."})
    stale = "review/summary is stale: wiki/kiln.md changed"
    assert stale in studio.run("build", "--locked", status=3).stderr
    shutil.rmtree(studio / "outputs")
    assert stale in studio.run("build", "--keep-stale").stderr
    assert "First." in published(studio)
    assert stale in studio.run("build").stderr
    assert "Second." in published(studio)
    studio.run("build", "--refresh")
    assert "Third." in published(studio) and len(server.calls) == 3


def test_a_hand_edit_is_published_and_outlives_its_sources(studio, server):
    studio.run("build")
    studio.write({"lock/review/summary.md": "In my own words.\n"}).run("build", "--strict")
    assert "In my own words." in published(studio)
    assert "hand edit is kept" in studio.write({"wiki/kiln.md": "Rebuilt."}).run("build").stderr
    assert read(studio) == "In my own words.\n" and len(server.calls) == 1
    studio.run("build", "--refresh")
    assert "own words" not in published(studio)


def test_an_edit_made_while_the_session_runs_is_kept(studio, server):
    server.script = lambda call: studio.write({"lock/review/summary.md": "Mine."}) and "The model's."
    assert "edited while" in studio.run("build", status=1).stderr
    assert read(studio) == "Mine."


def test_a_lock_that_cannot_be_trusted_is_neither_published_nor_overwritten(studio, server):
    studio.run("build")
    output, good = (
        published(studio),
        {path: read(studio, path) for path in (RECORD, "lock/review/summary.md")},
    )
    conflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"
    for damage, message in [
        ({"lock/review/summary.md": f"Top.\n{conflict}"}, "summary.md:2: holds a merge conflict"),
        ({RECORD: f"{{\n{conflict}}}"}, "summary.json:2: holds a merge conflict"),
        ({RECORD: '{"version": 99}'}, "newer wikibake"),
        ({RECORD: good[RECORD][:40]}, "is damaged"),
    ]:
        before = locked_files(studio.write(good | damage))
        assert message in studio.run("build", status=1).stderr
        assert locked_files(studio) == before and published(studio) == output
    assert len(server.calls) == 1
    studio.run("build", "--refresh")


def test_a_build_killed_between_the_two_files_loses_nothing(studio, server):
    studio.run("build")
    old = read(studio, RECORD)
    studio.write({"wiki/kiln.md": "Rebuilt."}).run("build")
    (studio / RECORD).rename(studio / "lock/review/.summary.json.next")
    studio.write({RECORD: old}).run("build", "--locked", "--strict")
    assert "Answer c" in published(studio)


@pytest.mark.parametrize("how", ["private", "excluded"])
def test_text_from_a_withdrawn_source_is_not_published(studio, server, how):
    sessions = (
        EACH,
        "{id: more, for_each: wiki/kiln.md, needs: all, prompt: More.}",
        "{id: all, prompt: All.}",
    )
    server.script = lambda call: "Celadon crawls." if "eladon" in call.user else "Kilns are hot."
    studio.write(recipe(*sessions)).run("build")
    assert published(studio).count("Celadon") == 3
    private = {"wiki/glaze.md": f"---\nprivate: true\n---\n{GLAZE}"}
    studio.write(private if how == "private" else recipe(*sessions, more="exclude: [wiki/glaze.md]"))
    assert "left out" in studio.run("build", "--keep-stale").stderr
    assert "Celadon" not in published(studio) and "Kilns are hot." in published(studio)


def test_an_output_is_emptied_rather_than_left_holding_private_text(studio, server):
    server.script = ["Celadon crawls."]
    studio.run("build")
    studio.write({"wiki/glaze.md": f"---\npublish: false\n---\n{GLAZE}"}).run("build", "--keep-stale")
    assert "Celadon" not in published(studio)


def test_one_edit_costs_one_call_in_each_step(studio, server):
    pages = {f"wiki/{name}.md": f"Text of {name}." for name in ("x/log", "y/log", "山", "海")}
    polish = "{id: polish, for_each: wiki/**/*.md, needs: each, prompt: Polish.}"
    studio.write(pages | recipe(EACH, polish, SUMMARY.replace("}", ", needs: polish}"), sources="wiki/**"))
    studio.run("build")
    calls = server.take()
    assert len(calls) == 13 and len(list((studio / "lock/review/each").glob("*.md"))) == 6
    (kiln,) = (call for call in calls if call.task == "On Kiln at wiki/kiln.md.")
    assert "relined" in kiln.user and "celadon" not in kiln.user
    assert calls[-1].user.count("<draft ") == 6

    server.script = lambda call: f"New: {call.task}"
    assert len(why(studio.write({"wiki/y/log.md": "Edited."}))) == 3
    studio.run("build")
    assert [call.task for call in server.take()] == ["On log at wiki/y/log.md.", "Polish.", "Sum up."]
