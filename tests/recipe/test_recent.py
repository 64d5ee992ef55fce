"""`since` and `until`, by front matter, by git and by file times."""

import json
import os
import shutil

import pytest

from tests.ingest.chats.exports import chatgpt, encoded
from tests.recipe.repository import ago, clone, commit, git

needs_git = pytest.mark.needs("git")


def recipe(sources="{since: 7d}", more=""):
    return {"recipes/r.yaml": f"sources: [{sources}]\noutputs: [md]\n{more}"}


def picked(project, *flags, **keys):
    done = project.run("build", "--json", *flags, **keys)
    project.stderr = done.stderr
    if not json.loads(done.stdout)["outputs"]:
        return set()
    return {each["path"] for each in project.manifest()["artifacts"][0]["inputs"]} - {"raw/e.json"}


def test_front_matter_as_people_spell_it(project):
    new, old = ago(2), ago(40)
    recent = [
        f"updated: {new:%Y-%m-%d}\ncreated: {old:%Y-%m-%d}",
        f"Modified: {new:%Y-%m-%dT%H:%M:%S}+08:00\ndate: {old:%Y-%m-%d}",
        f"date: {new:%d %b %Y}",
        f"date modified: {new:%A, %B %d %Y}, 3:04:05 pm",
        f"created: {new.year}年{new.month}月{new.day}日",
        f'last_updated: "[[{new:%Y-%m-%d}]]"',
        f"updated: soon\ndate: {new:%Y/%m/%d %H:%M} +0200",
        f"lastmod: {new:%d.%m.%Y}",
        f"date: {new:%Y%m%d}",
    ]
    others = [
        f"updated: {old:%Y-%m-%d}\ncreated: {new:%Y-%m-%d}",
        "date: 03/04/2019",
        f"date: {ago(-30):%Y-%m-%d}",
        f"date: {new:%Y-%m-%d}\ndraft: true",
    ]
    for kind, fronts in (("new", recent), ("old", others)):
        project.write({f"{kind}/{n}.md": f"---\n{front}\n---\nText" for n, front in enumerate(fronts)})
    for path in (project / "new").iterdir():
        os.utime(path, (1e9, 1e9))
    assert picked(project.write(recipe()), "--strict") == {f"new/{n}.md" for n in range(len(recent))}


@pytest.mark.parametrize(
    ("sources", "more", "expected"),
    [
        ("{since: 7}", "", {"a/new.md", "b/mid.md", "raw/e.json#n1"}),
        ("{since: 1 day}", "", {"a/new.md", "raw/e.json#n1"}),
        ("{path: a, since: 2 weeks}", "", {"a/new.md"}),
        ("{path: raw, since: 7d}", "", {"raw/e.json#n1", "raw/n.csv"}),
        ("{tag: clay, until: 3d}", "", {"a/old.md"}),
        (f"{{since: {ago(9):%Y-%m-%d}, until: 2d}}", "", {"b/mid.md"}),
        ("a, b", "exclude: [{path: a, until: 7d}]", {"a/new.md", "b/mid.md"}),
    ],
)
def test_outside_git_file_times_count_and_chats_go_by_their_messages(project, sources, more, expected):
    talks = [chatgpt("o1", "Old", "Then", day="2020-01-01"), chatgpt("n1", "New", "Now", day=f"{ago(0):%F}")]
    project.write({"raw/e.json": encoded(talks), "raw/n.csv": "x,y\na,1\n", **recipe(sources, more)})
    for name, text, days in (("a/new", "#clay", 0), ("a/old", "#clay", 30), ("b/mid", "Mid", 5)):
        project.write({f"{name}.md": f"Text {text}"})
        os.utime(project / f"{name}.md", (ago(days).timestamp(),) * 2)
    assert picked(project, "--strict") == expected


@needs_git
@pytest.mark.parametrize("nested", [False, True])
def test_git_dates_a_checkout(project, nested):
    top = project.root.parent if nested else None
    names = ("old", "moved", "edited", "dirty", "旧 窑")
    commit(project, {f"wiki/{name}.md": f"About {name}" for name in names} | recipe(), 40, top)
    commit(project, {'wiki/釉 "é".md': "Glaze", "wiki/edited.md": "Again", "wiki/young.md": "Young"}, 3, top)
    git(project, "mv", "wiki/moved.md", "wiki/renamed.md")
    git(project, "mv", "wiki/young.md", "wiki/still young.md")
    commit(project, {}, 1, top)
    committed = {'wiki/釉 "é".md', "wiki/edited.md", "wiki/still young.md"}
    assert picked(project, "--strict") == committed
    project.write({"wiki/dirty.md": "Unsaved", "new/untracked.md": "New", "scratch/a.md": "Ignored"})
    assert picked(project, "--strict") == committed | {"wiki/dirty.md", "new/untracked.md"}
    assert "git ignores 1 file" in project.stderr
    commit(project, {}, 20, top)  # no file changes, but what git says of two of them does
    assert picked(project, "--strict") == committed


@needs_git
def test_a_merge_keeps_the_dates_of_both_sides_and_dates_what_it_resolved(project):
    commit(project, {"a.md": "A", "b.md": "B", "c.md": "C", "d.md": "D", **recipe()}, 40)
    git(project, "checkout", "-qb", "side")
    commit(project, {"a.md": "Side"}, 30)
    git(project, "checkout", "-q", "main")
    commit(project, {"b.md": "Main"}, 2)
    git(project, "merge", "--no-commit", "side")
    assert picked(commit(project, {"c.md": "Resolved"})) == {"b.md", "c.md"}


@needs_git
def test_before_the_first_commit_everything_is_new(project):
    git(project.write({"a.md": "A", **recipe()}), "init", "-q")
    assert picked(project, "--strict") == {"a.md"}


@needs_git
def test_a_shallow_clone_makes_nothing_new_and_says_so(project, new_project):
    commit(project, {"old.md": "Old", **recipe()}, 40)
    commit(project, {}, 30)
    commit(project, {"new.md": "New", "dated.md": f"---\ndate: {ago(1):%F}\n---\nDated"}, 1)
    shallow = clone(project, new_project(), "--depth=1")
    assert picked(shallow) == {"dated.md"}
    assert "shallow" in shallow.stderr
    assert "fetch-depth: 0" in shallow.stderr
    git(shallow, "fetch", "--deepen=1")  # now it reaches back beyond the week
    assert picked(shallow, "--strict") == {"dated.md", "new.md"}


@needs_git
def test_git_walks_the_history_once_for_each_commit_and_is_never_replaced_by_file_times(project, tmp_path):
    commit(project, {f"{n}.md": "Text" for n in range(20)} | recipe(), 1)
    trace = {"GIT_TRACE": str(tmp_path / "trace")}
    assert len(picked(project, env=trace)) == len(picked(project, env=trace)) == 20
    assert (tmp_path / "trace").read_text().count("git log") == 1
    shutil.rmtree(project / "outputs")
    assert not picked(project, env={"PATH": str(tmp_path)}, status=1)
    assert "git did not say when" in project.stderr


@pytest.mark.parametrize(
    ("selector", "message"),
    [("{since: lately}", "is not a date"), ("{since: 1d, until: 7d}", '"until" is before "since"')],
)
def test_bad_days_are_refused(project, selector, message):
    assert message in project.write(recipe(selector)).run("build", status=2).stderr
