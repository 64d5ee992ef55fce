"""The map of a site: which file holds each page, and what surrounds it."""

from collections.abc import Sequence
from posixpath import commonpath, dirname, split
from zlib import crc32

from msgspec import Struct

from pipeline.document import anchors
from pipeline.document.tree import Page
from pipeline.render.site import names

_PAGES_IN_A_SHARD = 48  # at most, on average


class Card(Struct, frozen=True, array_like=True, gc=False):
    """All that the rest of the site knows of a page, so most edits leave it as it was."""

    path: str
    title: str
    tags: tuple[str, ...]
    links: tuple[str, ...]  # the paths that it links to or cites
    mentions: dict[str, str]  # the path for each name that its properties link to
    images: tuple[str, ...]


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """A page in a list."""

    file: str
    title: str
    folder: str


class Tagged(Struct, frozen=True, array_like=True, gc=False):
    name: str
    file: str
    pages: tuple[Entry, ...]


class Surroundings(Struct, frozen=True, array_like=True, gc=False):
    """What one page shows of the others."""

    entry: Entry
    files: dict[str, str]  # of the pages that it links to or cites, by path
    mentions: dict[str, str]
    tags: dict[str, str]  # the files of its tags, by folded name
    backlinks: tuple[Entry, ...]
    previous: Entry | None
    next: Entry | None


class Layout(Struct, frozen=True):
    pages: dict[str, Surroundings]  # by path, home first and then in the recipe's order
    tags: dict[str, Tagged]  # by folded name, sorted
    shards: tuple[tuple[str, ...], ...]  # the paths in each file of the search index
    images: tuple[str, ...]


def card(page: Page, otherwise: str, mentions: dict[str, str]) -> Card:
    title = page.title or otherwise or split(page.path)[1].removesuffix(".md")
    paths = [anchors.split(anchor)[0] for anchor in page.links] + [source for source, _ in page.cites]
    paths += filter(anchors.conversation_in, page.links)  # `chats.json#name` may be a page of its own
    links = tuple(dict.fromkeys((*paths, *mentions.values())))
    return Card(page.path, title, page.tags, links, mentions, page.images)


def lay_out(cards: Sequence[Card]) -> Layout:
    home = _home([each.path for each in cards])
    taken = {names.HOME, names.PAGES, names.TAGS}
    files = names.file_names({c.path: names.page_stem(c.path) for c in cards if c.path != home}, taken)
    entries = {
        each.path: Entry(files.get(each.path, names.HOME), each.title, dirname(names.inner(each.path)))
        for each in cards
    }
    tags = _tags(cards, entries, taken)
    targets: dict[str, dict[str, str]] = {}
    backlinks: dict[str, list[Entry]] = {path: [] for path in entries}
    for each in cards:
        targets[each.path] = {path: entries[path].file for path in each.links if path in entries}
        for path in targets[each.path].keys() - {each.path}:
            backlinks[path].append(entries[each.path])
    order = sorted(cards, key=lambda each: each.path != home)
    row = [None, *(entries[each.path] for each in order), None]
    pages = {
        each.path: Surroundings(
            entries[each.path],
            targets[each.path],
            each.mentions,
            {tag.casefold(): tags[tag.casefold()].file for tag in each.tags},
            tuple(backlinks[each.path]),
            row[index],
            row[index + 2],
        )
        for index, each in enumerate(order)
    }
    images = dict.fromkeys(path for each in cards for path in each.images)
    return Layout(pages, tags, _shards(list(pages)), tuple(images))


def _home(paths: list[str]) -> str | None:
    """The wiki's own index page: at its top, or in the folder that holds all that was selected."""
    top = commonpath([dirname(path) for path in paths]) if paths else ""
    indexes = [path for path in paths if split(path)[1].casefold() == "index.md"]
    return next((path for folder in ("wiki", "", top) for path in indexes if dirname(path) == folder), None)


def _tags(cards: Sequence[Card], entries: dict[str, Entry], taken: set[str]) -> dict[str, Tagged]:
    """As in Obsidian, letter case makes no new tag."""
    spellings: dict[str, str] = {}
    members: dict[str, dict[str, Entry]] = {}
    for each in cards:
        for tag in each.tags:
            spellings.setdefault(tag.casefold(), tag)
            members.setdefault(tag.casefold(), {})[each.path] = entries[each.path]
    files = names.file_names({key: f"tags/{names.slug(key)}" for key in members}, taken)
    return {key: Tagged(spellings[key], files[key], tuple(members[key].values())) for key in sorted(members)}


def _shards(paths: list[str]) -> tuple[tuple[str, ...], ...]:
    """A page stays in its shard until the site doubles."""
    shards: list[list[str]] = [[] for _ in range(1 << (len(paths) // _PAGES_IN_A_SHARD).bit_length())]
    for path in paths:
        shards[crc32(path.encode()) % len(shards)].append(path)
    return tuple(map(tuple, shards))
