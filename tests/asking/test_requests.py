"""A request's recipe, lock, outputs and name."""

import json
from contextlib import closing

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from pipeline import typed_yaml
from pipeline.asking.offers import commands
from pipeline.asking.requests import Request, understand
from pipeline.asking.saving import save, to_yaml, written_form
from pipeline.build import build
from pipeline.diagnostics import Place
from pipeline.engine import Engine
from pipeline.engine.scheduler import Scheduler
from pipeline.listener import Listener
from pipeline.options import Options
from pipeline.recipe.schema import Recipe
from tests.asking.harbour import PRICING, SKUA


def ask(project, *arguments, **keys):
    return json.loads(project.run("ask", *arguments, "--json", **keys).stdout)["request"]


def made(project):
    return [(it["recipe"], it["kind"]) for it in project.manifest()["artifacts"]]


def test_words_become_a_recipe_a_deck_and_a_manifest_entry(harbour, server):
    done = harbour.run("ask", "make", "the pricing chat a deck")
    assert f"Sources: {PRICING}\nFormats: PowerPoint; written by a model with slides" in done.stderr
    (call,) = server.take()
    assert "Write the titles first" in call.system
    assert "Charge 12 pounds" in call.user
    assert "radio licence" not in call.user
    (artifact,) = harbour.manifest()["artifacts"]
    assert artifact["recipe"].startswith("pricing-for-next-summer-slides-")
    facts = artifact["metadata"]
    assert (facts["sourceConversationId"], facts["sourceSkill"], facts["title"]) == (
        "c-1",
        "slides",
        "Findings",
    )
    assert "up to date: outputs/" in harbour.run("ask", "/pptx the pricing conversation").stdout
    harbour.run("build", artifact["recipe"], "--locked")
    harbour.run("build", "--refresh")  # it is manual
    assert not server.take()
    assert harbour.manifest()["artifacts"] == [artifact]


def test_a_second_format_shares_the_text_and_another_request_does_not(harbour, server):
    first, second = ask(harbour, "Skua as Markdown")["recipe"], ask(harbour, "Skua in Word")["recipe"]
    assert len(server.take()) == 1
    other = ask(harbour, "Skua as Markdown for children")["recipe"]
    plain = ask(harbour, "Skua as Markdown", "--as-is")["recipe"]
    assert len(server.take()) == 1
    assert sorted(made(harbour)) == sorted([(first, "md"), (second, "docx"), (other, "md"), (plain, "md")])
    assert first == second and len({first, other, plain}) == 3
    assert "seats 80 people" in (harbour / f"outputs/{plain}/{plain}.md").read_text()


def test_each_format_holds_the_text_of_its_own_skill(harbour, server):
    server.script = lambda call: (
        "# Words\n\nTo scan." if "reader's questions" in call.system else "# Words\n\nTo read."
    )
    name = ask(harbour, "the fleet as Markdown and a web page")["recipe"]
    skills = {it["kind"]: it["metadata"]["sourceSkill"] for it in harbour.manifest()["artifacts"]}
    assert skills == {"md": "report", "html": "web-page"}
    assert (harbour / f"outputs/{name}/{name}.md").read_text().count("To ") == 1
    assert not any("bonus" in call.user for call in server.take())


def test_an_edited_recipe_is_used_while_it_fits_and_never_replaced(harbour, server):
    request = ask(harbour, "Skua as Markdown")
    file = harbour / request["path"]
    file.write_text(mine := file.read_text() + "author: Ann\n")
    assert ask(harbour, "Skua as Markdown")["recipe"] == request["recipe"]
    assert len(server.take()) == 1
    assert ask(harbour, "Skua in Word")["recipe"] == request["recipe"] + "-2"
    assert file.read_text() == mine


def test_the_words_stay_text_and_a_key_among_them_is_masked(harbour, server):
    words = "Skua with {{ 7*6 }} {% raw %} {{{#x: *y \"z' \\n"
    request = ask(harbour, f"/md {words}\nmanual: no sk-ant-api03-{'aB3' * 30}")
    assert server.take()[0].task.endswith(f"{words}\nmanual: no [masked]")
    assert "sk-ant" not in (harbour / request["path"]).read_text()


def test_a_named_model_is_kept_and_a_mistyped_one_leaves_nothing(harbour, server):
    harbour.run("ask", "/md Skua", "--model", "ofice", status=2)
    assert not (harbour / "recipes").exists()
    harbour.write({"wikibake.yaml": json.dumps({"model": "ollama:x", "models": {"mine": server.model()}})})
    harbour.run("build", ask(harbour, "/md Skua", "--model", "mine")["recipe"])
    harbour.run("ask", "/md Skua")
    assert len(server.take()) == 1


def test_a_pick_is_built_without_a_file_and_saving_it_spends_nothing(harbour, server):
    with closing(Scheduler(1)) as scheduler:
        engine = Engine(harbour.root, scheduler)
        for request in (
            Request(sources=("c-1",), formats=("md",)),
            Request(words="/word", sources=(PRICING,)),
        ):
            with engine.session() as reads:
                asked = understand(reads, request)
            assert build(engine, {asked.name: asked.recipe}, Options(), Listener()).status == 0
        assert not (harbour / "recipes").exists()
        with engine.session() as reads:
            save(reads, asked.name, asked.recipe)
            told = understand(reads, Request(words="/pdf for the crew, one page", sources=(SKUA,)))
    assert told.sources == (SKUA,)
    assert told.recipe.sessions[0].prompt.endswith("for the crew, one page")
    harbour.run("build", asked.name, "--locked")
    assert sorted(made(harbour)) == [(asked.name, "docx"), (asked.name, "md")]
    assert len(server.take()) == 1


def test_commands_list_global_skills_only_when_asked(harbour, monkeypatch):
    monkeypatch.setenv("HOME", harbour.env["HOME"])
    skill = "---\nname: {0}\ndescription: Write a {0}.\n---\nWrite it as a {0}.\n"
    places = {"memo": "skills", "poem": "../home/.claude/skills", "pdf": "../home/.pi/agent/skills"}
    harbour.write({f"{place}/{name}/SKILL.md": skill.format(name) for name, place in places.items()})
    with closing(Scheduler(1)) as scheduler, Engine(harbour.root, scheduler).session() as reads:
        usual, whole = (msgspec.to_builtins(commands(reads, switch)) for switch in (False, True))
    assert {tuple(it) for it in whole} == {("slug", "name", "description", "source", "skillPath")}
    origins = {it["slug"]: it["source"] for it in usual}
    assert len(origins) == len(usual)
    assert [origins[it] for it in ("docx", "slides", "memo", "skill:pdf")] == [
        *["builtin"] * 2,
        "project",
        "pi-default",
    ]
    assert [(it["slug"], it["source"]) for it in whole if it not in usual] == [("poem", "user-global")]
    assert "global skills, which are hidden" in harbour.run("ask", "/poem Skua", status=2).stderr


@given(
    st.text(st.sampled_from("a é中\n\r\t:#-'\"{}*`|\\\u00a0\u3000\u2028\x85\ufeff1"), min_size=1).filter(
        str.strip
    )
)
def test_any_text_in_a_recipe_loads_back_equal(text):
    keys = {
        "title": text,
        "sources": [{"path": text}, {"tag": text}],
        "sessions": [{"id": "no", "prompt": text}],
    }
    recipe = msgspec.convert({**keys, "outputs": [{"format": "pdf", "from": ["no"]}]}, Recipe)
    loaded = typed_yaml.load(to_yaml(recipe), Recipe, Place("recipe.yaml", 1))
    assert (loaded.title, loaded.sessions[0].prompt, loaded.sources[0].path) == (text, text, text)
    assert written_form(loaded) == written_form(recipe)


def test_notes_of_a_saved_chat_take_the_skill_for_conversations(harbour, server):
    harbour.write(
        {"raw/dogs.md": "# Dogs aboard\n\n## User\n\nMay they come?\n\n## Assistant\n\nOn a lead.\n"}
    )
    ask(harbour, "notes from the dogs chat, in Markdown")
    assert harbour.manifest()["artifacts"][0]["metadata"]["sourceSkill"] == "conversation-notes"
    assert "On a lead." in server.take()[0].user
