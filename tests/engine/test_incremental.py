import json
import os
import sqlite3
import subprocess
import sys
import time

import pytest


@pytest.fixture
def built(project):
    project.write({"wiki/a.md": "Alpha ![[b]] [[later]]", "parts/b.md": "Beta", "parts/c.md": "Gamma"})
    project.write({"recipes/r.yaml": "title: R\nsources: [wiki/**]\noutputs: [md]"}).run("build")
    return project


def reasons(project, *flags):
    outputs = json.loads(project.run("build", "--json", *flags).stdout)["outputs"]
    return [each["reason"] for each in outputs if each["state"] != "fresh"]


def text(project):
    return (project / "outputs/r/r.md").read_text()


def test_a_second_build_does_nothing_and_imports_no_renderer(project):
    recipe = "sources: [wiki/**]\noutputs: [pdf, docx, pptx, xlsx, html, site, md]"
    project.write({"wiki/a.md": "Alpha [[b]]", "wiki/b.md": "Beta", "recipes/r.yaml": recipe}).run("build")
    stamps = {path: path.stat().st_mtime_ns for path in (project / "outputs").rglob("*")}
    done = project.run("build", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout == "Nothing to do: 7 outputs up to date.\n"
    assert stamps == {path: path.stat().st_mtime_ns for path in (project / "outputs").rglob("*")}
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pipeline.build" in imported
    assert not imported & {"pipeline.render", "typst", "pyromark", "yaml", "openai", "anthropic", "rich"}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"wiki/a.md": "Other"}, "wiki/a.md changed"),
        ({"parts/b.md": "Embedded"}, "parts/b.md changed"),
        ({"wiki/d.md": "Delta"}, "wiki/d.md was added"),
        ({"recipes/r.yaml": "title: S\nsources: [wiki/**]\noutputs: [md]"}, "the recipe changed"),
    ],
)
def test_a_dry_run_gives_the_reason_and_changes_nothing(built, change, reason):
    before = text(built)
    built.write(change)
    assert f"would build outputs/r/r.md: {reason}\n" in built.run("build", "--dry-run").stdout
    assert text(built) == before
    assert reasons(built) == [reason]
    assert text(built) != before


def test_a_first_dry_run_leaves_no_file(project):
    project.write({"a.md": "A", "recipes/r.yaml": "sources: [a.md]\noutputs: [md]"})
    assert reasons(project, "--dry-run") == ["not built before"]
    assert sorted(path.name for path in project.root.iterdir()) == ["a.md", "recipes"]


def test_what_was_not_read_does_not_matter(built):
    built.write({"parts/c.md": "Changed", "parts/new.md": "New"})
    (built / "wiki/a.md").touch()
    assert reasons(built, "--dry-run") == []


def test_a_warning_lasts_until_the_missing_page_appears(built):
    assert "wiki/a.md:1: " in built.run("build").stderr
    built.run("build", "--strict", status=1)
    built.write({"parts/later.md": "Here"}).run("build", "--strict")


def test_an_edit_of_the_same_size_with_the_old_mtime_is_seen(built):
    time.sleep(2.1)  # old enough for its stat to be trusted
    built.run("build")
    before = (built / "parts/b.md").stat()
    built.write({"parts/b.md": "Zeta"})
    os.utime(built / "parts/b.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    built.run("build")
    assert "Zeta" in text(built)


def test_windows_line_endings_change_nothing(project):
    page = "---\ntags: [a]\n---\n# T\n\none\ntwo\n\n```\ncode\n```\n"
    project.bake("html", page)
    project.write({"wiki/page.md": page.replace("\n", "\r\n").encode()})
    assert reasons(project, "--dry-run") == []


@pytest.mark.parametrize("damage", ["garbage", "blobs", "records"])
def test_a_damaged_cache_only_costs_time(built, damage):
    built.write({"wiki/a.md": "Alpha " * 500}).run("build")
    good = text(built)
    if damage == "garbage":
        for name in ("cache.db", "build.lock"):
            (built / ".wikibake" / name).write_bytes(b"not a database" * 100)
    else:
        with sqlite3.connect(built / ".wikibake/cache.db") as cache:
            cache.execute(f"update {damage} set data = x'0001'")
    (built / "outputs/r/r.md").unlink()
    built.run("build")
    assert text(built) == good


def test_clean_drops_what_no_output_needs_and_keeps_the_rest(built):
    words = " ".join(map(str, range(100_000)))
    built.write({"big.md": words, "recipes/big.yaml": "sources: [big.md]\noutputs: [md]"}).run("build")
    (built / "recipes/big.yaml").unlink()
    (built / "big.md").unlink()
    built.run("build")
    before = (built / ".wikibake/cache.db").stat().st_size
    built.run("clean")
    assert (built / ".wikibake/cache.db").stat().st_size < before / 4
    assert reasons(built, "--dry-run") == []


def test_workers_give_the_bytes_that_one_process_does(new_project):
    pages = {f"wiki/{n}.md": f"# Page {n}\n\n" + f"Words and [[{n // 2}]]. " * 300 for n in range(120)}
    recipe = {"recipes/r.yaml": "sources: [wiki/**]\noutputs: [html, docx, md]"}
    files = []
    for jobs in (1, 3):
        project = new_project().write(pages | recipe)
        project.run("build", "--jobs", jobs)
        files.append([artifact["files"] for artifact in project.manifest()["artifacts"]])
    assert files[0] == files[1]


def test_builds_started_together_take_turns(built):
    built.write({"wiki/a.md": "Changed"})
    command = [sys.executable, "-m", "pipeline", "build"]
    builds = [
        subprocess.Popen(command, cwd=built.root, env=built.env, stdout=subprocess.PIPE) for _ in range(4)
    ]
    said = [build.communicate()[0].decode() for build in builds]
    assert [build.returncode for build in builds] == [0] * 4
    assert sum("1 output built" in lines for lines in said) == 1
