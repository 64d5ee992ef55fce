"""What a renderer is given: linked pages, and all else that their output may depend on."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pipeline.diagnostics import NOWHERE, Place
from pipeline.document.theme import Theme
from pipeline.document.tree import Block, Blocks, Cite, Heading, Page


class Source(Struct, frozen=True):
    """An entry in the list of sources."""

    number: int
    path: str
    title: str

    def label(self, place: str = "") -> str:
        """`Kiln, Firing` or `audit.pdf, page 3`."""
        return f"{self.title}, {place.replace('=', ' ').lstrip('^')}" if place else self.title


class Document(Struct, frozen=True, dict=True):
    title: str
    pages: tuple[Page, ...]  # a page's title is empty if its text is to run on with no heading
    sources: tuple[Source, ...] = ()  # every source that is cited, in the order of first citation
    assets: dict[str, bytes] = {}  # by path: each page's `images`, and the theme's logo
    subtitle: str = ""
    author: str = ""
    date: str = ""  # as the recipe wrote it; no renderer looks at the clock
    lang: str = "en"  # BCP 47
    theme: Theme = Theme()
    template: bytes | None = None
    css: str | None = None
    at: Place = NOWHERE  # the recipe, for a problem with the whole output or its template

    def __reduce__(self) -> tuple[Callable[[bytes], "Document"], tuple[bytes]]:
        # On its way to a worker: msgpack is several times quicker than pickle.
        return _unpack, (msgspec.msgpack.encode(self),)

    def source(self, cite: Cite) -> Source:
        return self._sources[cite.source]

    def cited(self, cite: Cite) -> str:
        """The source and the place in it; with the path, if another source has the same title."""
        source = self.source(cite)
        return source.label(cite.place) + (f" ({source.path})" if self._titles[source.title] > 1 else "")

    @cached_property
    def _titles(self) -> Counter[str]:
        return Counter(source.title for source in self.sources)

    @cached_property
    def _sources(self) -> dict[str, Source]:
        return {source.path: source for source in self.sources}

    @cached_property
    def blocks(self) -> Blocks:
        """The pages as one report, each under a level 1 heading whose anchor is its path.

        A page with no title, or a lone one that has the document's, gets no heading, and its own
        headings move up a level.
        """
        return tuple(block for page in self.pages for block in self._flow(page))

    def _flow(self, page: Page) -> Iterator[Block]:
        if page.title and (len(self.pages) > 1 or page.title != self.title):
            yield Heading(1, (page.title,), page.path, Place(page.path, 1))
            yield from page.blocks
        else:
            for block in page.blocks:
                yield replace(block, level=block.level - 1) if isinstance(block, Heading) else block


def _unpack(data: bytes) -> Document:
    return msgspec.msgpack.decode(data, type=Document)
