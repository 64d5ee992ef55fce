"""How often search finds the passage that answers a question: `python -m benchmarks.recall CORPUS`."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.engine import Engine
from pipeline.engine.scheduler import Scheduler
from pipeline.ingest.search.finding import Search, every_source

DATA_SETS = {
    "XQuAD, English": "labelled/xquad/xquad.en.json",
    "XQuAD, Chinese": "labelled/xquad/xquad.zh.json",
    "CMRC 2018": "labelled/cmrc2018/cmrc2018_trial.json",
}


def ranks(data_set: Path, depth: int = 5) -> list[int | None]:
    """For each question, where its paragraph came. Each is a page with no telling name or title."""
    articles = json.loads(data_set.read_text(encoding="utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    pages = {f"p{number}.md": paragraph for number, paragraph in enumerate(paragraphs)}
    found = []
    with TemporaryDirectory() as folder:
        for name, paragraph in pages.items():
            Path(folder, name).write_text(paragraph["context"], encoding="utf-8")
        with Engine(Path(folder), Scheduler(1)).session() as reads:
            search = Search(reads, every_source(reads))
            for name, paragraph in pages.items():
                for asked in paragraph["qas"]:
                    sources = [hit.source for hit in search.passages(asked["question"], depth)]
                    found.append(sources.index(name) + 1 if name in sources else None)
    return found


def recall(found: list[int | None], depth: int) -> float:
    return sum(rank is not None and rank <= depth for rank in found) / len(found)


if __name__ == "__main__":
    for title, path in DATA_SETS.items():
        each = ranks(Path(sys.argv[1], path))
        print(
            f"{title}: {len(each)} questions, recall@1 {recall(each, 1):.3f}, recall@5 {recall(each, 5):.3f}"
        )
