import re

import pytest

PAGES = {
    "wiki/index.md": "wIndex [[Kiln]]",
    "wiki/kiln.md": "---\ntags: [Studio/tools]\n---\nwKiln [[Glaze#Mixing]] [[secret]]",
    "wiki/glaze.md": "wGlaze [[Clay]] #studio\n\n## Mixing\n\nStir.",
    "wiki/clay.md": "wClay",
    "wiki/secret.md": "---\ndraft: true\ntags: [studio]\n---\nwSecret",
    "wiki/notes/day 10.md": "wTen",
    "wiki/notes/day 2.md": "wTwo ![[plan]]",
    "wiki/notes/old/plan.md": "wPlan",
    "wiki/notes [x].md": "wBracket",
    "loose.md": "wLoose",
    "skills/a/SKILL.md": "wSkill",
    ".obsidian/note.md": "wHidden",
    "archive/gone.md": "wIgnored",
    "wikibake.yaml": "ignore: [archive]",
}

CASES = {
    "order": ("[wiki/kiln.md, wiki/clay.md, wiki/k*.md]", "Kiln Clay"),
    "folder": ("[wiki/notes]", "Two Plan Ten Plan"),
    "star": ("[wiki/*.md]", "Index Clay Glaze Kiln Bracket"),
    "brackets": ('["wiki/notes [x].md"]', "Bracket"),
    "tag": ('[{tag: "#studio"}]', "Glaze Kiln"),
    "page": ("[{page: Kiln}]", "Kiln"),
    "depth1": ("[{page: Kiln, depth: 1}]", "Kiln Glaze"),
    "depth9": ("[{page: Kiln, depth: 9}]", "Kiln Glaze Clay"),
    "exclude": ("[wiki/notes/**]\nexclude: [wiki/notes/old/**]", "Two Ten"),
    "exclude-tag": ("[wiki/*.md]\nexclude: [{tag: studio}]", "Index Clay Bracket"),
    "all": ('["**/*.md"]\nexclude: [wiki]', "Loose"),
}


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project().write(PAGES)
    project.write(
        {f"recipes/{name}.yaml": f"outputs: [md]\nsources: {case[0]}" for name, case in CASES.items()}
    )
    project.run("build")
    return project


@pytest.mark.parametrize("name", CASES)
def test_what_a_selector_picks_and_in_which_order(built, name):
    text = (built / f"outputs/{name}/{name}.md").read_text()
    assert " ".join(re.findall(r"\bw([A-Z]\w+)", text)) == CASES[name][1]


def test_the_manifest_does_not_name_a_private_page(built):
    assert "secret" not in (built / "outputs/manifest.json").read_text()


def test_a_page_that_turns_private_leaves_the_output_that_names_it(project):
    project.write({"a.md": "Alpha", "b.md": "Beta", "recipes/r.yaml": "sources: [a.md, b.md]\noutputs: [md]"})
    project.run("build")
    done = project.write({"b.md": "---\nprivate: true\n---\nBeta"}).run("build")
    assert "recipes/r.yaml:1" in done.stderr
    assert "Beta" not in (project / "outputs/r/r.md").read_text()


def test_a_glob_skips_unknown_kinds_with_a_warning_and_attachments_without(project):
    project.write({"wiki/a.md": "Alpha", "wiki/tool.exe": b"MZ", "wiki/unused.png": b"not shown"})
    done = project.write({"recipes/r.yaml": "sources: [wiki/**]\noutputs: [md]"}).run("build")
    assert "skipped wiki/tool.exe:" in done.stderr
    assert [each["path"] for each in project.manifest()["artifacts"][0]["inputs"]] == ["wiki/a.md"]


def test_no_symlink_leads_out_of_the_project_or_into_a_hidden_folder(project, tmp_path):
    (tmp_path / "outside.md").write_text("wOutside")
    project.write({".private/x.md": "wDot", "wiki/a.md": "wA ![[out]] ![[../../outside.md]] ![[dot]]"})
    (project / "wiki/out.md").symlink_to(tmp_path / "outside.md")
    (project / "wiki/up").symlink_to(tmp_path)
    (project / "wiki/loop").symlink_to(project / "wiki")
    (project / "wiki/dot.md").symlink_to(project / ".private/x.md")
    assert re.findall(r"\bw[A-Z]\w*", project.bake("md", {}, warns=True).read_text()) == ["wA"]


def test_exclude_errs_on_the_side_of_hiding(project):
    hidden = ["wiki/b.secret.md", "wiki/x/Salaries.md", "wiki/y/salaries.md", "hr/pay.md"]
    project.write(dict.fromkeys(hidden, "hush") | {"wiki/a.md": "shown"})
    (project / "wiki/pay.md").symlink_to(project / "hr/pay.md")
    assert "hush" not in project.bake("md", {}, 'exclude: ["*.secret.md", {page: Salaries}, hr]').read_text()


def test_a_private_pages_attachment_stays_private(project):
    project.write({"wiki/a.md": "A", "wiki/d.md": "---\ndraft: true\n---\n![[pay.csv]]"})
    project.write({"wiki/pay.csv": "who,pay\nhush,1", "wiki/open.csv": "x,y\nshown,1"})
    project.write({"recipes/r.yaml": "sources: [wiki]\noutputs: [md]"}).run("build", "--strict")
    text = (project / "outputs/r/r.md").read_text()
    assert "shown" in text
    assert "hush" not in text
