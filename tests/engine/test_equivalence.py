"""After any run of changes, an incremental build gives what a clean one does."""

import random
import shutil
from pathlib import Path

import pytest

from pipeline.build import build
from pipeline.engine import Engine
from pipeline.engine.scheduler import Scheduler
from pipeline.listener import Listener
from pipeline.options import Options

NAMES = ["kiln", "Glaze", "tide pool", "山", "clay"]
FOLDERS = ["wiki", "wiki/old", "notes"]
RECIPES = [
    "sources: [wiki/**]\noutputs: [pdf, docx, pptx, xlsx, html, site, md]",
    "sources: [wiki/**, notes/**]\nexclude: [{tag: a}]\noutputs: [site, md]",
    "sources: [{tag: b}]\noutputs: [html]\ntitle: Tagged",
    "sources: [{page: start, depth: 2}]\noutputs: [md, docx]",
]


def page(chance):
    def name():
        return chance.choice([*NAMES, "Tide-Pool", "Oven", "old/kiln"])

    front = chance.choice(["", "", "", "draft: true", "aliases: [Oven]", "title: Oven", "tags: [a]"])
    parts = [
        f"[[{name()}]] and [[{name()}#Part|that]]",
        f"![[{name()}]]",
        f"![[{name()}#Part]]",
        f"## Part\n\nNumber {chance.randrange(99)} #b",
        f"A claim.^[wiki/{chance.choice(NAMES)}.md]",
        "```table\ndata: raw/n.csv\n```",
    ]
    body = "\n\n".join(chance.sample(parts, chance.randint(1, 3)))
    return f"---\n{front}\n---\n{body}" if front else body


def change(project, chance):
    pages = sorted(
        path for folder in FOLDERS for path in (project / folder).glob("*.md") if path.stem != "start"
    )
    somewhere = f"{chance.choice(FOLDERS)}/{chance.choice(NAMES)}.md"
    match chance.choice(["add", "edit", "rename", "delete", "data", "recipe"] if pages else ["add"]):
        case "add":
            project.write({somewhere: page(chance)})
        case "edit":
            chance.choice(pages).write_text(page(chance), encoding="utf-8")
        case "rename":
            (project / somewhere).parent.mkdir(parents=True, exist_ok=True)
            chance.choice(pages).replace(project / somewhere)
        case "delete":
            chance.choice(pages).unlink()
        case "data":
            project.write({"raw/n.csv": f"x,y\na,{chance.randrange(99)}\n"})
        case "recipe":
            project.write({"recipes/other.yaml": chance.choice(RECIPES[1:])})


def outcome(engine):
    result = build(engine, (), Options(), Listener())
    assert result.status == 0, result.diagnostics
    outputs = engine.root / "outputs"
    files = {path.relative_to(outputs): path.read_bytes() for path in outputs.rglob("*") if path.is_file()}
    del files[Path("index.html")], files[Path("changes.md")]  # they tell of history, and so depend on it
    return files, set(result.diagnostics)


@pytest.mark.parametrize("seed", range(4))
def test_incremental_equals_clean(project, tmp_path, monkeypatch, seed):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    chance = random.Random(seed)
    project.write({f"{chance.choice(FOLDERS)}/{name}.md": page(chance) for name in NAMES})
    project.write(
        {"wiki/start.md": "[[kiln]] ![[Oven]] #b", "notes/start.md": "#a", "raw/n.csv": "x,y\na,1\n"}
    )
    project.write({"recipes/all.yaml": RECIPES[0], "recipes/other.yaml": RECIPES[1]})
    engine = Engine(project.root, Scheduler(1))
    for step in range(8):
        # Odd seeds start afresh from the cache, as the command does; even ones live on, as a watcher does.
        engine = Engine(project.root, Scheduler(1)) if seed % 2 else engine
        clean = tmp_path / f"clean{step}"
        shutil.copytree(project.root, clean, ignore=shutil.ignore_patterns("outputs", ".wikibake"))
        assert outcome(engine) == outcome(Engine(clean, Scheduler(1)))
        for _ in range(chance.randint(1, 3)):
            change(project, chance)
