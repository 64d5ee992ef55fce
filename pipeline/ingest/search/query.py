"""What a query seeks: its own terms, and the other names of what it mentions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline.engine import Reads, rule
from pipeline.ingest.search.terms import COMMON, characters, terms

SCHEMAS = (".wiki-schema.md", "wiki/.wiki-schema.md")
MOST_TERMS = 500
_SCHEMA_LIMIT = 1_000_000
_COMMENT = re.compile(r"<!--.*?-->|%%.*?%%", re.DOTALL)
_BULLET = re.compile(r"^\s*(?:[-*+>]|\d+[.)])\s+")
_PROSE = re.compile(r"[。，：；;]|[:,] |`\s*=\s*`|==")
_LONGEST_NAME = 80
# A page's aliases are for that page first; a schema's lines say that the names are as good as each other.
_SCHEMA_WEIGHT, _ALIAS_WEIGHT, _PHRASE_WEIGHT, _CHARACTER_WEIGHT = 0.9, 0.5, 0.5, 0.5

# Names for one thing, each as its terms.
Group = Sequence[str]


class Sought(NamedTuple):
    phrase: str
    weight: float = 1
    finds: bool = True  # or only ranks what something else found


@rule(quiet=True)
def schema_groups(reads: Reads, path: str) -> tuple[tuple[str, ...], ...]:
    """The lines `A = B = C`, wherever they stand: an llm-wiki keeps them in a code block."""
    groups = []
    for line in _COMMENT.sub("", reads.text(path, _SCHEMA_LIMIT) or "").splitlines():
        names = re.split("[=＝]", _BULLET.sub("", line))
        if len(names) > 1 and not _PROSE.search(line) and max(map(len, names)) <= _LONGEST_NAME:
            groups.append(tuple(" ".join(terms(name)) for name in names))
    return tuple(groups)


def sought(query: str, schema: Iterable[Group] = (), aliases: Iterable[Group] = ()) -> list[Sought]:
    """Nothing in a query is an operator."""
    words = terms(query)[:MOST_TERMS]
    telling = [word for word in words if word not in COMMON] or words
    found = {word: Sought(word) for word in telling}
    for groups, weight in ((schema, _SCHEMA_WEIGHT), (aliases, _ALIAS_WEIGHT)):
        for name in sorted(_other_names(words, telling, groups)):
            found.setdefault(name, Sought(name, weight))
    hints = [Sought(" ".join(words), _PHRASE_WEIGHT, False)] if words else []
    hints += (Sought(each, _CHARACTER_WEIGHT, False) for each in characters(query)[:MOST_TERMS])
    for hint in hints:
        found.setdefault(hint.phrase, hint)
    return list(found.values())


def _other_names(words: list[str], telling: list[str], groups: Iterable[Group]) -> Iterator[str]:
    said = f" {' '.join(words)} "
    for group in groups:
        names = [name for name in group if name]
        # `IT = information technology` has no bearing on "is it fired".
        if any(f" {name} " in said and (name not in COMMON or name in telling) for name in names):
            yield from (name for name in names if name not in COMMON)
