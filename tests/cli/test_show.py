"""The show command."""

import json
import subprocess
import sys

import openpyxl

KILN = (
    "---\naliases: [Ofen]\n---\n# Kiln\n\nBricks. %%hushed%%\n\n## Firing\n\nSlowly.\n\n## Cooling\n\nWait."
)


def test_a_file_elsewhere_is_shown_and_nothing_is_left_behind(project):
    project.write({"../other/C# notes.md": KILN})
    text = project.run("show", "../other/C# notes.md").stdout
    assert "# Kiln\n\nBricks.\n\n## Firing" in text
    assert "hushed" not in text
    assert project.run("show", "../other/C# notes.md#firing").stdout == "## Firing\n\nSlowly.\n"
    assert not list(project.root.parent.rglob(".wikibake"))


def test_names_places_and_mistakes(project):
    project.write({"wiki/Kiln.md": KILN, "wiki/plan.md": "---\nprivate: true\n---\nhushed"})
    assert project.run("show", "[[Ofen#Cooling]]").stdout == "## Cooling\n\nWait.\n"
    assert 'did you mean "firing"' in project.run("show", "Kiln#Firng", status=2).stderr
    assert 'did you mean "Kiln"' in project.run("show", "Kilns", status=2).stderr
    assert "is a folder" in project.run("show", "wiki", status=2).stderr
    for name in ("plan", "wiki/plan.md"):
        done = project.run("show", name, status=1)
        assert "is private" in done.stderr
        assert not done.stdout


def test_a_lone_sheet_is_named_and_its_cells_stay_text(project):
    book = openpyxl.Workbook()
    book.active.title = "Q3"
    for row in (("name", "note"), ("a|b", "plain"), ("c", "*starred*")):
        book.active.append(row)
    book.save(project / "book.xlsx")
    text = project.run("show", "book.xlsx#Q3").stdout
    assert text.startswith("[Q3]\n")
    assert text.endswith("| a\\|b | plain |\n| c | \\*starred\\* |\n")


def test_an_export_is_shown_whole_or_by_conversation(project):
    def chat(name):
        messages = [{"uuid": f"{name}-{n}", "sender": "human", "text": f"{name} text {n}"} for n in (1, 2)]
        return {"uuid": name, "name": name.title(), "chat_messages": messages}

    project.write({"raw/conversations.json": json.dumps([chat("glaze"), chat("clay")])})
    whole = project.run("show", "raw/conversations.json").stdout
    assert "glaze text 2" in whole
    assert "raw/conversations.json#clay" in whole
    one = project.run("show", "raw/conversations.json#clay").stdout
    assert "clay text 1" in one
    assert "glaze" not in one
    assert "glaze" not in project.run("show", "raw/conversations.json#clay#message=1").stdout


def test_a_closed_pipe_is_no_error(project):
    project.write({"long.txt": "A line.\n\n" * 50_000})
    command = [sys.executable, "-m", "pipeline", "show", "long.txt"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=project.root, env=project.env, stdout=pipe, stderr=pipe) as running:
        assert running.stdout.readline() == b"# long\n"
        running.stdout.close()
        assert running.stderr.read() == b""
    assert running.returncode == 0
