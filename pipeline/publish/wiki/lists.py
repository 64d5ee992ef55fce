"""Our lines in the project's index.md and log.md. Every other byte of them stays as it is."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from pipeline.recipe.written import LISTS, is_list

_DATED = re.compile(r"(?:#+|[-*]) \[?(\d{4}-\d\d-\d\d)")
_NEWEST_FIRST = re.compile(r"(?i)(newest|latest|most recent)\b.{0,20}\b(top|first)|reverse.chronolog|倒序")
_OUR_LOG_LINE = re.compile(r"(## \[[\d-]{10}\] wikibake \| (?:added|updated) )(\[\[.*\]\])(\s*)")
_WIKILINK = re.compile(r"\[\[[^\[\]]*\]\]")


def is_kept_by_hand(log: str) -> bool:
    """Whether it has any entry but ours."""
    return any(" wikibake | " not in line for line in log.splitlines()[1:] if line.strip())


def locate(paths: Iterable[str], folder: str) -> list[str]:
    """The index and the log. One that is missing goes beside the other, or else above the pages."""
    present = {path.lower(): path for path in paths if is_list(path)}
    homes = ("wiki/", "") if f"{folder}/".lower().startswith("wiki/") else ("", "wiki/")
    usual = next((home for home in homes for name in LISTS if home + name in present), homes[0])
    return [
        next((present[home + name] for home in homes if home + name in present), usual + name)
        for name in LISTS
    ]


class _Lines:
    def __init__(self, text: str) -> None:
        self.lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text)
        self._ending = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"

    def insert(self, at: int, new: Sequence[str], *, apart: bool) -> None:
        if at and not self.lines[at - 1].endswith("\n"):
            self.lines[at - 1] += self._ending
        gap = [""] if apart and at and self.lines[at - 1].strip() else []
        self.lines[at:at] = [line + self._ending for line in (*gap, *new)]


def indexed(text: str, heading: str, added: Sequence[str], gone: Collection[str]) -> str:
    """`added` and `gone` are links. An entry that someone has reworded is theirs."""
    file, heading = _Lines(text), f"## {heading}"
    ours = {f"- {link}" for link in gone}
    file.lines = lines = [line for line in file.lines if line.rstrip() not in ours]
    present = set(_WIKILINK.findall("".join(lines)))
    entries = [f"- {link}" for link in added if link not in present]
    start = next((index for index, line in enumerate(lines) if line.rstrip() == heading), None)
    if start is None:
        if entries:
            file.insert(len(lines), [heading, "", *entries], apart=True)
        return "".join(lines)
    end = next((index for index in range(start + 1, len(lines)) if re.match("#+ ", lines[index])), len(lines))
    last = max(index for index in range(start, end) if lines[index].strip())
    if entries:
        file.insert(last + 1, entries, apart=not lines[last].startswith("- "))
    elif last == start and gone:
        del lines[start - (end == len(lines) and start > 0 and not lines[start - 1].strip()) : end]
    return "".join(lines)


def logged(text: str, day: str, events: Mapping[str, bool], gone: Collection[str]) -> str:
    """`events` are to be logged; True marks one that a killed build may have logged already."""
    file = _Lines(text)
    # A title may be the very thing that turned private, or untrue.
    file.lines = lines = [
        f"{ours[1]}a page, since removed{ours[3]}"
        if (ours := _OUR_LOG_LINE.fullmatch(line)) and ours[2] in gone
        else line
        for line in file.lines
    ]
    present = {line.rstrip() for line in lines}
    wanted = {f"## [{day}] wikibake | {event}": again for event, again in events.items()}
    new = [it for line, again in wanted.items() if not (again and line in present) for it in (line, "")]
    dated = [(index, found[1]) for index, line in enumerate(lines) if (found := _DATED.match(line))]
    if new and dated and (dated[0][1] > dated[-1][1] or _NEWEST_FIRST.search("".join(lines[: dated[0][0]]))):
        file.insert(dated[0][0], new, apart=True)
    elif new:
        file.insert(len(lines), new[:-1], apart=True)
    return "".join(lines)
