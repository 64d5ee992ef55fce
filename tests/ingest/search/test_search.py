"""The search command, the selector, and searching a given set of sources."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.recall import DATA_SETS, ranks, recall
from pipeline.engine import Engine
from pipeline.engine.scheduler import Scheduler
from pipeline.ingest.search.finding import Search, every_source
from pipeline.ingest.search.ranking import relevance

SALES = "".join(f"{n},{'Zanzibar' if n == 29_000 else 'North'}\n" for n in range(30_000))
CHAT = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Try wollastonite."}]
FILES = {
    "wikibake.yaml": "ignore: [old]",
    "wiki/Kiln.md": "---\naliases: [Ofen]\n---\nBricks. %%hushed%%\n\n## Firing\n\nWe fired 7,200 pots.",
    "wiki/notes.md": "The kiln is by the café, with the C++ manual. <!-- hushed -->",
    "wiki/twice.md": "## Notes\n\nAlpha.\n\n## Notes\n\nOmega.",
    "wiki/models.md": "A large language model writes.",
    "wiki/trains.md": "A model railway, with a large language barrier.",
    "wiki/中文.md": "大语言模型很有用。我的猫在睡觉。",
    "wiki/draft.md": "---\ndraft: true\naliases: [hushed, bricks]\n---\nhushed",
    "wiki/.wiki-schema.md": "```\nLLM = 大语言模型 = Large Language Model\n```\n<!-- pots = railway -->",
    "old/gone.md": "hushed",
    "raw/report.txt": "Feldspar prices rose.",
    "raw/report (1).txt": "Feldspar prices rose.",
    "raw/sales.csv": f"id,region\n{SALES}",
    "raw/chat.json": json.dumps({"messages": CHAT}),
}


def found(project, *arguments):
    return json.loads(project.run("search", "--json", *arguments).stdout)


def cited(project, *arguments):
    return [hit["source"] for hit in found(project, *arguments)]


@pytest.fixture(scope="module")
def wiki(new_project):
    return new_project().write(FILES)


@pytest.mark.parametrize(
    ("query", "sources"),
    [
        ("fires", ["wiki/Kiln.md#Firing"]),
        ("7200", ["wiki/Kiln.md#Firing"]),
        ("pots", ["wiki/Kiln.md#Firing"]),
        ("ＣＡＦＥ", ["wiki/notes.md"]),
        ("c++", ["wiki/notes.md"]),
        ("kiln", ["wiki/Kiln.md", "wiki/notes.md"]),
        ("ofen", ["wiki/Kiln.md", "wiki/notes.md"]),
        ("omega", ["wiki/twice.md#notes-1"]),
        ("猫", ["wiki/中文.md"]),
        ("睡觉", ["wiki/中文.md"]),
        ("feldspar", ["raw/report.txt"]),
        ("wollastonite", ["raw/chat.json#message=2"]),
        ("hushed", []),
        ("", []),
        ("\"* NEAR( ^ {body}: ' ; --", []),
        ('omega" NOT "omega', ["wiki/twice.md#notes-1"]),
    ],
)
def test_what_a_query_finds(wiki, query, sources):
    assert cited(wiki, query) == sources


def test_an_alias_line_finds_whole_names(wiki):
    assert set(cited(wiki, "LLMs")) == set(cited(wiki, "llm")) == {"wiki/models.md", "wiki/中文.md"}


def test_a_late_row_of_a_big_table_comes_with_its_header(wiki):
    (hit,) = found(wiki, "zanzibar")
    assert hit["text"].startswith("| id | region |")
    assert "| 29000 | Zanzibar |" in hit["text"]


def test_a_result_can_be_shown(wiki):
    assert "Omega" in wiki.run("show", *cited(wiki, "omega")).stdout
    assert wiki.run("search", "kiln", "--limit", 1).stdout.count("wiki/") == 1


def test_an_unreadable_file_is_named_each_time_and_stops_nothing(project):
    project.write({"a.md": "Glaze.", "bad.xlsx": b"PK\x03\x04 cut short"})
    for _ in range(2):
        done = project.run("search", "glaze")
        assert done.stdout.startswith("a.md")
        assert "bad.xlsx" in done.stderr


def test_another_root_is_searched(project):
    project.write({"wikibake.yaml": "roots: {papers: {path: ../papers}}", "../papers/a.txt": "Celadon."})
    assert cited(project, "celadon") == ["papers/a.txt"]


def test_neither_history_nor_damage_changes_the_results(project):
    project.write({f"p{n}.md": "clay " * n + "slip " * (9 - n) for n in range(1, 9)})
    assert len(found(project, "clay")) == 8
    project.write({"p1.md": "clay clay", "p2.md": "---\nprivate: true\n---\nclay", "new.md": "slip clay"})
    (project / "p3.md").unlink()
    (project / "p4.md").rename(project / "moved.md")
    after = found(project, "clay slip")
    assert len(after) == 7
    index = project / ".wikibake/search.db"
    for spoil in (lambda data: data.replace(b"clay", b"clap"), lambda data: data[:5000], lambda _: b"junk"):
        index.write_bytes(spoil(index.read_bytes()))
        assert found(project, "clay slip") == after
    shutil.rmtree(project / ".wikibake")
    assert found(project, "clay slip") == after


def test_the_selector_rebuilds_only_when_its_matches_change(project):
    pages = {"a.md": "Tenmoku tenmoku.", "b.md": "Tenmoku, among many other glazes.", "c.md": "Shino."}
    project.write(pages | {"recipes/doc.yaml": "sources: [{search: tenmoku, limit: 1}]\noutputs: [md]"})
    project.run("build")
    output = project / "outputs/doc/doc.md"
    assert "Tenmoku tenmoku" in output.read_text()
    assert "other glazes" not in output.read_text()
    idle = project.run("build", env={"PYTHONVERBOSE": "1"})
    assert "Nothing to do" in idle.stdout
    assert "pipeline.ingest.search" not in idle.stderr
    assert "Nothing to do" in project.write({"c.md": "Shino again."}).run("build").stdout
    project.write({"c.md": "# Tenmoku\n\nTenmoku, the best."}).run("build")
    assert "the best" in output.read_text()


def test_a_selector_that_finds_nothing_is_an_error(project):
    project.write({"a.md": "Shino.", "recipes/doc.yaml": "sources: [{search: raku}]\noutputs: [md]"})
    assert 'recipes/doc.yaml:1: no source matches "raku"' in project.run("build", status=2).stderr


def test_files_outside_the_set_sway_nothing_on_any_thread(project):
    project.write({"a.md": "iron iron", "b.md": "cobalt", "c.md": "cobalt tin"})
    project.write({f"x{n}.md": f"---\naliases: [iron, tin]\n---\niron {n}" for n in range(20)})
    with Engine(project.root, Scheduler(1)).session() as reads:
        searches = [Search(reads, ["a.md", "b.md", "c.md"]), Search(reads, every_source(reads))] * 8
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda search: search.sources("iron cobalt", 30), searches))
    assert results[::2] == [["a.md", "b.md", "c.md"]] * 8
    assert all(len(each) == 23 and each[0] != "a.md" for each in results[1::2])


def test_texts_in_hand_are_scored_alike():
    none, some, most = relevance(["Shino.", "A kiln.", "Kilns are fired."], "firing the kiln")
    assert 0 == none < some < most


@pytest.mark.needs("corpus")
@pytest.mark.parametrize("path", DATA_SETS.values())
def test_recall(corpus, path):
    assert recall(ranks(corpus / path), 5) >= 0.98
