"""Finding tags, bare addresses and the stand-ins for extensions in a run of text."""

import re
from collections.abc import Iterator

from pipeline.document.tree import Inline, Link, Tag

_WORD = re.compile(
    r"(?<![^\s(（，。；：、])#(?P<tag>(?=[\d/-]*[^\W\d])[\w\u0900-\u0e7f/-]++)"
    r"|(?<![A-Za-z0-9/@.])(?P<url>(?:https?://|www\.)\w[^\s<>\"“”‘’\u3000-\u303f\uff00-\uffff]*+)"
    r"|(?<![\w.+/:-])(?P<email>[A-Za-z0-9][A-Za-z0-9._+-]*+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}+)(?![\w:])"
)


def words(text: str) -> Iterator[Inline]:
    done = 0
    for found in _WORD.finditer(text):
        yield text[done : found.start()]
        done = found.end()
        if found["tag"]:
            yield Tag(found["tag"])
        elif found["email"]:
            yield Link(f"mailto:{found[0]}", (found[0],))
        else:
            url = _without_punctuation(found[0])
            yield Link(f"https://{url}" if url[0] == "w" else url, (url,))
            done = found.start() + len(url)
    yield text[done:]


def _without_punctuation(url: str) -> str:
    """The sentence's, that is: a closing bracket stays if the address opened it."""
    unopened = {")": url.count(")") - url.count("("), "]": url.count("]") - url.count("[")}
    end = len(url)
    while (last := url[end - 1]) in ".,:;!?*_~'" or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    return url[:end]
