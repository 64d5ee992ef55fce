"""CPU seconds of `wikibake search`: `python -m benchmarks.search_speed VAULT [PAGES]`.

With PAGES, the vault's pages under wiki/ are repeated, each made different, until there are that many.
"""

import os
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs import SETTLE_SECONDS, copy_pages


def seconds(project: Path) -> float:
    before = os.times()
    command = [sys.executable, "-m", "pipeline", "-C", str(project), "search", "borrow checker errors"]
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def fill(project: Path, vault: Path, pages: int) -> None:
    if not pages:
        copy_pages(vault, project)
    for number, page in zip(range(pages), cycle(sorted(vault.glob("wiki/**/*.md")))):
        copy = project / f"wiki/{number // 500}/{page.stem} {number}.md"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(page.read_bytes() + f"\nCopy {number}.\n".encode())


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        project = Path(folder, "project")
        fill(project, Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)
        time.sleep(SETTLE_SECONDS)
        print(f"cold {seconds(project):.2f}, unchanged {seconds(project):.2f}", end=", ")
        with min(project.glob("wiki/**/*.md")).open("a") as page:
            page.write("\nOne more line.\n")
        print(f"after an edit {seconds(project):.2f}")
