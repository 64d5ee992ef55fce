import os
import subprocess
import sys
from contextlib import suppress

import pytest

PROJECT = {"a.md": "[[no\x9bwhere]]", "recipes/r.yaml": "sources: [a.md]\noutputs: [md, html]"}


def test_away_from_a_terminal_lines_are_plain(project):
    done = project.write(PROJECT).run("build")
    assert "Rendering..." in done.stderr
    assert not {"\x1b", "\x9b", "\r"} & set(done.stderr + done.stdout)
    assert done.stdout.splitlines()[-1] == "Done: 2 outputs built, 1 warning."


def test_a_terminal_gets_bars(project):
    pty = pytest.importorskip("pty")
    project.write(PROJECT)
    reader, writer = pty.openpty()
    env = project.env | {"CI": "", "TERM": "xterm"}
    with subprocess.Popen(
        [sys.executable, "-m", "pipeline", "build"], cwd=project.root, env=env, stderr=writer
    ):
        os.close(writer)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(reader, 4096):
                shown += chunk
    os.close(reader)
    assert "━" in shown.decode()
    assert "0 of 2" in shown.decode()


def test_it_builds_from_a_subfolder(project):
    project.write(PROJECT | {"deep/down/b.md": "B"}).run("-C", "deep/down", "build")
    assert (project / "outputs/r/r.md").exists()
