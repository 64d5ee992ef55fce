"""A wheel and a git URL each give a wikibake that works far from this checkout."""

import subprocess
import sys

import pytest

from tests.conftest import CHECKOUT


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.needs("git", "downloads")
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_builds_with_its_own_skills_themes_and_fonts(project, tmp_path, route):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    source = f"git+{CHECKOUT.resolve().as_uri()}"
    if route == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, CHECKOUT)
        (source,) = tmp_path.glob("wikibake-*.whl")
    run(*pip, "install", "--no-deps", "--target", tmp_path / "site", source)
    project.env["PYTHONPATH"] = str(tmp_path / "site")
    where = run(sys.executable, "-c", "import pipeline; print(pipeline)", cwd=project.root, env=project.env)
    assert str(tmp_path / "site") in where

    project.write({"wiki/a.md": "# 山 Гора جبل पर्वत 🌋\n\n$x^2$\n\n```py\nx = 1\n```"})
    project.write({"recipes/all.yaml": "sources: [wiki]\noutputs: [pdf, docx, pptx, xlsx, html, site, md]"})
    project.run("build", "--strict")
    assert len(project.manifest()["artifacts"]) == 7
    assert "would run" in project.run("export", "wiki/a.md", "--skill", "report", "--dry-run").stdout
