"""Selectors into lists of project files."""

import posixpath
import re
from collections.abc import Iterable
from unicodedata import normalize

from msgspec import Struct

from pipeline.diagnostics import Diagnostic, Problem, count, nearest, problem
from pipeline.engine import Reads, rule
from pipeline.engine.files import listing, matching
from pipeline.ingest.pages import MARKDOWN, PICTURES, head, page, readable, suffix
from pipeline.recipe.selector_schema import Selector

_OPENING_PAGES = ("index", "readme", "_index")


class Selecting(Struct, frozen=True):
    sources: tuple[Selector, ...]
    exclude: tuple[Selector, ...] = ()


class Selection(Struct, frozen=True):
    paths: tuple[str, ...]  # in order, each once, and none of them private
    excluded: tuple[str, ...]
    warnings: tuple[Diagnostic, ...]


@rule(quiet=True)
def select(reads: Reads, asked: Selecting) -> Selection:
    """Every selector that matches nothing is reported, not only the first."""
    excluded: set[str] = set()
    for selector in asked.exclude:
        try:
            excluded.update(_matches(reads, selector, set()))
        except Problem as error:
            # Often what it was written for is gone; but if it is a typo, something private gets out.
            for found in error.diagnostics:
                reads.warn(found.at, f"exclude: {found.message}", found.hint)
    paths: dict[str, None] = {}
    mistakes: list[Diagnostic] = []
    for selector in asked.sources:
        try:
            matches = [path for path in _matches(reads, selector, excluded) if path not in excluded]
            paths |= dict.fromkeys(_public(reads, selector, _sources(reads, selector, matches)))
        except Problem as error:
            mistakes += error.diagnostics
    if not paths and not mistakes:
        hint = "all that it selects is excluded, or marked draft, private or publish: false"
        mistakes.append(Diagnostic(asked.sources[0].at, "no source is left to use", hint, "usage"))
    if mistakes:
        raise Problem(*mistakes)
    return Selection(tuple(paths), tuple(sorted(excluded)), tuple(reads.diagnostics))


def is_page(path: str) -> bool:
    return suffix(path) in MARKDOWN


def project_path(written: str) -> str:
    """A path as someone typed it, in the form that the listing uses."""
    return posixpath.normpath(normalize("NFC", written.strip()).replace("\\", "/"))


def _matches(reads: Reads, selector: Selector, excluded: set[str]) -> list[str]:
    if selector.tag:
        return _tagged(reads, selector)
    if selector.page:
        return _neighbourhood(reads, selector, excluded)
    if selector.search:
        from pipeline.recipe.searching import matches as found

        return found(reads, selector, excluded)
    pattern = project_path(selector.path)
    if matches := reads.ask(_globbed, pattern):
        return list(matches)
    if pattern.startswith(("../", "/", "~")) or pattern == ".." or pattern[1:3] == ":/":
        hint = "give a path from the project's root, such as wiki/**"
        raise problem(selector.at, f'"{selector.path}" is outside the project', hint, "usage")
    raise problem(selector.at, f'no file matches "{selector.path}"', _near_path(reads, pattern), "usage")


@rule()
def _globbed(reads: Reads, pattern: str) -> tuple[str, ...]:
    paths = reads.ask(listing, None)
    if pattern in paths:
        return (pattern,)
    return tuple(_reading_order(matching(paths, ["**" if pattern == "." else pattern])))


def _near_path(reads: Reads, pattern: str) -> str:
    paths = reads.ask(listing, None)
    folder, star, rest = pattern.partition("/*")
    if star:
        near = nearest(folder, {posixpath.dirname(path) for path in paths} - {folder})
    else:
        named = [path for path in paths if f"/{path}".endswith((f"/{pattern}", f"/{pattern}.md"))]
        near = named[0] if named else nearest(pattern, paths, 0.75)
    if near:
        return f'did you mean "{near}{star}{rest}"?'
    return (
        "paths start at the project's root; outputs/, lock/, skills/, dot-folders and `ignore:` are left out"
    )


def _reading_order(paths: Iterable[str]) -> list[str]:
    """Folder by folder, each opening with its index, and with `2` before `10`."""

    def natural(name: str) -> str:
        return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name.casefold())

    def key(path: str) -> tuple[list[str], bool, str, str]:
        *folders, name = path.split("/")
        stem = posixpath.splitext(name)[0]
        return list(map(natural, folders)), stem.casefold() not in _OPENING_PAGES, natural(stem), path

    return sorted(paths, key=key)


def _tagged(reads: Reads, selector: Selector) -> list[str]:
    wanted = normalize("NFC", selector.tag).strip().lstrip("#").casefold()
    paths = list(filter(is_page, reads.ask(listing, None)))
    reads.prefetch(page, paths, "Reading")
    matches = []
    known: set[str] = set()
    for path, answer in zip(paths, reads.answers(head, paths), strict=True):
        if answer.failed:
            for found in reads.engine.failures(answer.question):
                reads.warn(found.at, f"{found.message}, so its tags are unknown", found.hint)
            continue
        known.update(tags := answer.value.tags)
        if any(f"{tag.casefold()}/".startswith(f"{wanted}/") for tag in tags):
            matches.append(path)
    if not matches:
        near = nearest(wanted, sorted(known))
        hint = f'did you mean "{near}"?' if near else f"add `tags: [{wanted}]` to a page that is not a draft"
        raise problem(selector.at, f'no page has the tag "{selector.tag}"', hint, "usage")
    return _reading_order(matches)


def _neighbourhood(reads: Reads, selector: Selector, excluded: set[str]) -> list[str]:
    from pipeline.ingest.linking import Linking, linked
    from pipeline.ingest.names import resolve

    name = selector.page.strip().removeprefix("[[").removesuffix("]]")
    pages = set(filter(is_page, reads.ask(listing, None)))
    if (start := reads.ask(resolve, ("", name))) is None:
        near = nearest(name, sorted(posixpath.splitext(posixpath.basename(path))[0] for path in pages))
        if near and near.casefold() != name.casefold():
            hint = f'did you mean "{near}"?'
        else:
            hint = "give the name, title or alias of a page that is not a draft"
        raise problem(selector.at, f'no page named "{name}"', hint, "usage")
    found, edge = {start: None}, [start]
    for _ in range(min(selector.depth, len(pages))):
        visited = reads.ask_all(linked, [Linking(path) for path in edge if path not in excluded])
        anchors = (anchor for each in visited for anchor in each.links)
        targets = dict.fromkeys(link if link in pages else link.rpartition("#")[0] for link in anchors)
        edge = [path for path in targets if path in pages and path not in found]
        found |= dict.fromkeys(edge)
    return list(found)


def _sources(reads: Reads, selector: Selector, matches: list[str]) -> list[str]:
    """Drop what a glob caught by chance."""
    if matches and all(map(is_page, matches)):
        return matches
    # Pictures that lie among pages are their attachments, perhaps a draft's, and not sources.
    among_pages = any(map(is_page, matches))
    usable, unknown = [], []
    for path in matches:
        if suffix(path) in PICTURES and among_pages and not path.startswith("raw/"):
            continue
        if readable(path):
            usable.append(path)
        elif not re.fullmatch(r"Makefile|(wikibake|recipes/.*)\.ya?ml", path) or len(matches) == 1:
            unknown.append(path)
    if unknown:
        others = f" and {count(len(unknown) - 1, 'other file')}" if len(unknown) > 1 else ""
        message = f"{unknown[0]}{others}: not a kind of file that wikibake reads"
        if not usable:
            raise problem(
                selector.at, message, "save it as Markdown, or in another supported format", "usage"
            )
        reads.warn(selector.at, f"skipped {message}", "list such files under `exclude:`")
    return usable


def _public(reads: Reads, selector: Selector, paths: list[str]) -> list[str]:
    pages = list(filter(is_page, paths))
    reads.prefetch(page, pages, "Reading")
    private = {path for path, found in zip(pages, reads.ask_all(head, pages), strict=True) if found.private}
    if private and len(private) == len(paths):
        hint = "it is marked draft, private or publish: false"
        reads.warn(selector.at, f'"{selector.path}" selects only what is private, which is left out', hint)
    return [path for path in paths if path not in private]
