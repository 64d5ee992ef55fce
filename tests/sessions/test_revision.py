"""A change asked of a written section, and a global skill that is switched on for one build."""

import json
from contextlib import closing

from pipeline.build import build
from pipeline.engine import Engine
from pipeline.engine.scheduler import Scheduler
from pipeline.listener import Listener
from pipeline.options import Options
from tests.sessions.studio import KILN, SUMMARY, locked_files, published, read, recipe

LONG = "The kiln was relined in March.^[wiki/kiln.md] Celadon crawls.^[wiki/glaze.md]"
SHORT = "The kiln was relined.^[wiki/kiln.md]"


def written(studio, server):
    server.script = [LONG]
    studio.run("build")
    server.take()
    server.script = [SHORT]


def revise(studio, words="make it shorter", section="review", status=0):
    return studio.run("ask", words, "--revise", section, status=status)


def test_the_model_sees_the_edited_text_and_the_result_stays_fresh(studio, server):
    written(studio, server)
    studio.write({"lock/review/summary.md": f"{LONG}\n\nAnn agrees. %% but is wrong %%\n"})
    revise(studio, "make it {{ shorter }}")
    (call,) = server.take()
    assert "Celadon crawls.^[wiki/glaze.md]\n\nAnn agrees." in call.task
    assert call.task.endswith("make it {{ shorter }}")
    assert "is wrong" not in call.user
    assert read(studio) == f"{SHORT}\n"
    assert "Celadon" not in published(studio)
    assert "Nothing to do" in studio.run("build", "--locked", "--strict").stdout


def test_requests_are_remembered_until_the_text_is_deleted(studio, server):
    written(studio, server)
    revise(studio)
    revise(studio, "be formal", "lock/review/summary.md")
    studio.write({"wiki/kiln.md": f"{KILN}\nIt is green.\n"}).run("build")
    studio.run("build", "--refresh")
    for call in server.take()[2:]:
        assert call.task.endswith("- make it shorter\n- be formal")
        assert "<draft" not in call.user
    assert json.loads(read(studio, "lock/review/summary.json"))["changes"] == ["make it shorter", "be formal"]
    (studio / "lock/review/summary.md").unlink()
    studio.run("build")
    assert server.take()[0].task == "Sum up."


def test_the_current_text_is_no_evidence_and_survives_a_change_that_fails(studio, server):
    written(studio, server)
    invented = "It is fired to 9,999 degrees.^[wiki/kiln.md]"
    studio.write({"lock/review/summary.md": f"{LONG} {invented}\n"})
    before, server.script = locked_files(studio), [invented]
    assert "is kept as it was" in revise(studio, status=1).stderr
    assert locked_files(studio) == before
    server.script = [f"{SHORT} {invented}"]
    revise(studio)
    assert read(studio).strip() == SHORT


def test_only_that_section_runs_and_text_from_a_private_page_is_not_shown(studio, server):
    studio.write(recipe(SUMMARY, "{id: other, prompt: Go on.}"))
    assert "has not been written yet" in revise(studio, section="review/summary", status=2).stderr
    written(studio, server)
    assert "review/summary, review/other" in revise(studio, status=2).stderr
    studio.write({"wiki/glaze.md": "---\nprivate: true\n---\nSecret.\n"})
    revise(studio, section="review/summary")
    (call,) = server.take()
    assert "eladon" not in call.user
    assert "- make it shorter" in call.task


def test_a_global_skill_can_be_switched_on_for_one_build(studio, server, monkeypatch):
    monkeypatch.setenv("HOME", studio.env["HOME"])
    skill = "---\nname: poem\ndescription: Write verse.\n---\nRhyme every line.\n"
    studio.write({"../home/.claude/skills/poem/SKILL.md": skill, **recipe("{id: summary, skill: poem}")})
    with closing(Scheduler(1)) as scheduler:
        engine = Engine(studio.root, scheduler)
        statuses = [build(engine, [], Options(global_skills=on), Listener()).status for on in (False, True)]
    assert statuses == [2, 0]
    assert "Rhyme every line." in server.take()[0].system
    studio.run("build", "--locked")
