"""From a save to its outputs on disk under `wikibake watch`, and its memory as the edits go on.

    python -m benchmarks.watch_speed FOLDER FORMATS [EDITS] [PAGES]

One recipe makes FORMATS (such as site,pdf) from FOLDER's pages, or from the first PAGES of them. Each edit
replaces a sentence of another page, once the last edit's outputs are all in place; or, if one of them is a
site, up to a second after that is, while the others are still being made. Needs `ps`.
"""

import random
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

from benchmarks.inputs import copy_pages, write_recipe


def megabytes(process: int) -> float:
    """Resident, with its workers."""
    table = subprocess.run(
        ["ps", "-Ao", "pid=,ppid=,rss="], capture_output=True, text=True, check=True
    ).stdout
    rows = (tuple(map(int, line.split())) for line in table.splitlines())
    return sum(size for own, parent, size in rows if process in (own, parent)) / 1024


def until_finished(events: Iterable[bytes], has_site: bool) -> list[tuple[bytes, float]]:
    """When each kind of output was announced, which is after its files are in place."""
    times, name = [], b""
    for line in events:
        if line.startswith(b"event: ") and (name := line[7:].strip()) == b"build_finished" and not has_site:
            break
        if line.startswith(b"data: ") and name == b"artifact_created":
            times.append((line.partition(b'"kind":"')[2].partition(b'"')[0], time.time()))
            if times[-1][0] == b"site":
                return times[-1:]
    return times


def measure(project: Path, pages: list[Path], edits: int) -> None:
    command = [sys.executable, "-m", "pipeline", "-C", str(project)]
    subprocess.run([*command, "build"], check=True, capture_output=True)
    if (pdf := project / "outputs/doc/doc.pdf").exists():
        from pypdfium2 import PdfDocument

        print(f"the PDF has {len(PdfDocument(pdf.read_bytes()))} pages")
    watch = subprocess.Popen(
        [*command, "watch", "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    try:
        address = watch.stdout.readline().split()[-1].decode()
        events = build_opener(ProxyHandler({})).open(f"{address}api/events")
        time.sleep(3)
        chance = random.Random(1)
        pause = 1 if len(list(project.glob("outputs/doc/*"))) > 1 else 0.1
        waits: dict[bytes, list[float]] = {}
        for number, page in enumerate(chance.choices(pages, k=edits), 1):
            text = page.read_text("utf-8").partition("\n\nThis is edit")[0]
            saved = time.time()
            page.write_text(f"{text}\n\nThis is edit {number}.\n", "utf-8")
            for kind, moment in until_finished(events, (project / "outputs/doc/site").exists()):
                waits.setdefault(kind, []).append((moment - saved) * 1000)
            if number % max(edits // 5, 1) == 0:
                print(f"after {number} edits: {megabytes(watch.pid):.0f} MB", flush=True)
            time.sleep(chance.random() * pause)
        for kind, each in waits.items():
            slow = sorted(each)[len(each) * 95 // 100]
            print(
                f"{kind.decode()}: first {each[0]:.0f} ms, median {median(each):.0f}, 95th centile {slow:.0f}"
            )
    finally:
        watch.terminate()
        watch.wait()


def main(folder: str, formats: str, edits: str = "40", pages: str = "0") -> None:
    with TemporaryDirectory() as project:
        write_recipe(Path(project), formats)
        measure(
            Path(project), copy_pages(Path(folder), Path(project, "wiki"), int(pages) or None), int(edits)
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
