"""The order of a deck: cover, agenda, dividers, the slides under each heading, and the sources."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from pipeline.diagnostics import Report
from pipeline.document.tree import Heading
from pipeline.render.model import Document
from pipeline.render.pptx.compose import Body, Composer
from pipeline.render.pptx.content import Content, source_anchor
from pipeline.render.pptx.measure import ems
from pipeline.render.pptx.model import Break, Layout, Mark, Para, Piece, Plot, Run, Runs, Shape, Slide, words
from pipeline.render.pptx.prose import harmonised, is_prose
from pipeline.render.pptx.template import Template, text_slots
from pipeline.render.pptx.titles import fits_on_a_line, fitted

_FEWEST_FOR_AGENDA = (3, 5)  # headings, and slides
_LONGEST_ENTRY = 80  # characters of a heading that the agenda shows
_SPARSE = 0.36  # of a slide
_FOR_READING = 5  # with so many pages or subsections, a heading is not taken to ask for a slide of its own
_LONGEST_LEAD = 170  # ems, of an opening paragraph that goes on a divider
_LONGEST_SUBTITLE = 70


@dataclass
class Section:
    title: Runs
    level: int = 0
    pieces: list[Piece] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)
    page: bool = False

    @cached_property
    def shown(self) -> list[Piece]:
        return [piece for piece in self.pieces if not isinstance(piece, Mark | Break)]

    @property
    def marks(self) -> list[Mark]:
        return [piece for piece in self.pieces if isinstance(piece, Mark)]

    @cached_property
    def within(self) -> list[Piece]:
        """All that is under the heading, with lower headings as subheads."""
        return [*self.pieces, *(piece for child in self.children for piece in child.headed)]

    @property
    def headed(self) -> list[Piece]:
        return [Para(self.title, subhead=True), *self.within]


def plan(report: Report, document: Document, template: Template) -> list[Slide]:
    return list(_Planner(report, document, template).slides())


class _Planner:
    def __init__(self, report: Report, document: Document, template: Template) -> None:
        self._document = document
        self._template = template
        self._content = Content(report, document, template.palette.dark)
        self._composer = Composer(template)
        self._divided = False
        self._for_reading = len(document.pages) >= _FOR_READING

    def slides(self) -> Iterator[Slide]:
        root = self._sections()
        # The opening sentence stands in for a subtitle, rather than have a slide to itself.
        lead = () if self._document.subtitle or not root.children else _lead(root, _LONGEST_SUBTITLE)
        if any(run.url or run.jump for run in lead) or not self._holds(self._template.cover, lead):
            lead = ()
        # Either the chapters have dividers or they have not, so the most of them decide.
        chapters = [
            len(section.children) > 1 and (section.page or not section.shown) for section in root.children
        ]
        self._divided = 2 * sum(chapters) >= len(chapters)
        own = [] if lead else self._titled(root.title, "", self._composer.bodies(root.pieces))
        body = [slide for section in root.children for slide in self._section(section, ())]
        yield self._cover(lead, [] if own else root.marks)
        yield from self._agenda(root.children, len(body))
        yield from own
        yield from body
        yield from self._sources()

    def _sections(self) -> Section:
        pages = {page.path for page in self._document.pages}
        path = [Section((Run(self._document.title),))]
        sections = list(path)
        for block in self._document.blocks:
            if isinstance(block, Heading):
                title, pieces = self._content.heading(block)
                if not any(isinstance(piece, Mark) for piece in pieces):
                    pieces.insert(0, Mark(f"heading--{len(sections)}x"))
                while path[-1].level >= block.level and len(path) > 1:
                    path.pop()
                section = Section(title or (Run("…"),), block.level, pieces, page=block.anchor in pages)
                path[-1].children.append(section)
                path.append(section)
                sections.append(section)
            else:
                path[-1].pieces += self._content.pieces((block,))
        for section in sections:
            section.pieces = harmonised(section.pieces)
        root = path[0]
        if len(root.children) == 1 and root.children[0].children and not root.pieces:
            # The cover opens the only page well enough, so its sections are the deck's.
            (only,) = root.children
            if not self._document.subtitle:
                self._document = replace(self._document, subtitle=words(only.title))
                return Section(only.title, 0, only.pieces, only.children)
        return root

    def _section(self, section: Section, above: tuple[str, ...]) -> Iterator[Slide]:
        kicker = "  ›  ".join(above[-2:])
        divides = (
            not above and self._divided and bool(section.children) and (section.page or not section.shown)
        )
        if (
            section.children
            and not (divides and section.page and len(section.children) > 1)
            and (body := self._on_one_slide(section, above))
        ):
            yield from self._titled(section.title, kicker, [body])
            return
        if not divides and (above or self._for_reading):
            section = self._with_first_child(section)
        # A sentence or two that could share no slide would look lost on one, and look right on a divider.
        lone = not above and section.page and len(section.children) > 1 and self._is_sparse(section.pieces)
        lead = _lead(section, _LONGEST_LEAD) if divides or lone else ()
        lead = lead if self._holds(self._template.section, lead) else ()
        carried: list[Mark] = []
        if section.shown and not lead:
            if divides:
                yield self._divider(section.title, (), section.marks[:1])
            yield from self._titled(section.title, kicker, self._composer.bodies(section.pieces))
        elif divides or lead or not (section.children and self._template.content.kicker and len(above) < 2):
            yield self._divider(section.title, lead, section.marks)
        else:
            carried = section.marks  # the line above its children's titles is all that this heading needs
        for slide in self._children(section, (*above, words(section.title))):
            yield replace(slide, marks=(*carried, *slide.marks)) if carried else slide
            carried = []

    def _with_first_child(self, section: Section) -> Section:
        """An introduction of a line or two shares its slide with the first subsection."""
        if section.children and section.shown and self._is_sparse(section.pieces):
            first, *others = section.children
            if self._together(pieces := [*section.pieces, *first.headed]):
                return Section(section.title, section.level, pieces, others, section.page)
        return section

    def _is_sparse(self, pieces: Sequence[Piece]) -> bool:
        return len(pieces) < 7 and self._composer.fullness(pieces) < _SPARSE

    def _on_one_slide(self, section: Section, above: tuple[str, ...]) -> Body | None:
        """Two subsections side by side; or, below the top level, any few that fit."""
        first, *others = section.children
        texts = all(isinstance(piece, Para | Mark) for piece in section.within)
        if (
            len(others) == 1
            and not section.shown
            and texts
            and self._composer.fullness(section.within) <= 1.1
        ):
            pair = self._composer.side_by_side([*section.marks, *first.headed], others[0].headed)
            if pair:
                return pair
        if not above and not (section.page and (self._for_reading or not others)):
            return None
        return self._together(section.within)

    def _together(self, pieces: Sequence[Piece]) -> Body | None:
        if len(pieces) > 40 or self._composer.fullness(pieces) > 1:
            return None
        bodies = self._composer.bodies(pieces)
        return bodies[0] if len(bodies) == 1 else None

    def _children(self, parent: Section, above: tuple[str, ...]) -> Iterator[Slide]:
        """A subsection of a line or two shares a slide with its neighbour."""
        packed = len(above) > 1 or self._for_reading or len(parent.children) >= _FOR_READING
        waiting = [(child, list(self._section(child, above))) for child in reversed(parent.children)]
        while waiting:
            section, slides = waiting.pop()
            group = [section]
            while packed and len(slides) == 1 and waiting and len(waiting[-1][1]) == 1:
                if not (shared := self._shared([*group, waiting[-1][0]], above)):
                    break
                group.append(waiting.pop()[0])
                slides = shared
            yield from slides

    def _shared(self, group: list[Section], above: tuple[str, ...]) -> list[Slide]:
        sides = [piece for section in group[:-1] for piece in section.within], group[-1].within
        if not any(map(self._is_sparse, sides)):
            return []
        title = (Run(" · ".join(words(section.title) for section in group)),)
        if not fits_on_a_line(self._template.content.title, title):
            return []
        body = self._together([piece for section in group for piece in section.headed])
        return self._titled(title, "  ›  ".join(above[-2:]), [body]) if body else []

    def _titled(self, title: Runs, kicker: str, bodies: list[Body]) -> list[Slide]:
        slides = []
        for index, (layout, shapes, marks) in enumerate(bodies):
            above, name, suffix = kicker, title, f" ({self._content.labels.continued})" if index else ""
            # A chart's own title says more than "continued".
            if index and (named := _named_by_chart(shapes)):
                (name, shapes), above, suffix = named, words(title), ""
            heading, cut = fitted(layout.title, name, suffix)
            over = [fitted(layout.kicker, (Run(above),))[0]] if layout.kicker and above else []
            slides.append(Slide(layout, (heading, *shapes, *over), (*cut, *marks)))
        return slides

    def _holds(self, layout: Layout, runs: Runs) -> bool:
        slots = text_slots(layout)
        return bool(slots) and not fitted(slots[0], runs, smallest=16)[1]

    def _divider(self, title: Runs, lead: Runs, marks: list[Mark]) -> Slide:
        return _opener(self._template.section, title, [lead], marks)

    def _cover(self, lead: Runs, marks: list[Mark]) -> Slide:
        document, layout = self._document, self._template.cover
        subtitle = lead or ((Run(document.subtitle),) if document.subtitle else ())
        byline = "  ·  ".join(filter(None, (document.author, document.date)))
        return _opener(layout, (Run(document.title),), [subtitle, (Run(byline),) if byline else ()], marks)

    def _agenda(self, sections: list[Section], slides: int) -> list[Slide]:
        label = self._content.labels.agenda
        own = any(words(section.title).casefold() == label.casefold() for section in sections)
        if own or len(sections) < _FEWEST_FOR_AGENDA[0] or slides < _FEWEST_FOR_AGENDA[1]:
            return []
        # Headings that number themselves are not numbered again.
        numbered = sum(words(section.title)[:1].isdigit() for section in sections) <= len(sections) / 2
        entries = []
        for number, section in enumerate(sections, 1):
            text = words(tuple(run for run in section.title if not run.note)).replace("\n", " ")
            text = text if len(text) <= _LONGEST_ENTRY else text[:_LONGEST_ENTRY].rsplit(" ", 1)[0] + "…"
            name = Run(text, jump=section.marks[0].anchor)
            entries.append(Para((name,), marker="number" if numbered else "bullet", number=number))
        body = (
            self._template.agenda
            and len(entries) < 20
            and self._composer.alone(self._template.agenda, entries)
        )
        return self._titled((Run(label),), "", [body] if body else self._composer.bodies(entries))

    def _sources(self) -> list[Slide]:
        pieces: list[Piece] = []
        for source in self._document.sources:
            path = () if source.path == source.title else (Run(f" ({source.path})"),)
            entry = Para((Run(source.title, ("strong",)), *path), marker="number", number=source.number)
            pieces += [Mark(source_anchor(source.number)), entry]
        return self._titled((Run(self._content.labels.sources),), "", self._composer.bodies(pieces))


def _named_by_chart(shapes: list[Shape]) -> tuple[Runs, list[Shape]] | None:
    """The title of the chart that opens a slide, and the shapes with that title taken off it."""
    first, *others = shapes
    if not (isinstance(plot := first.content, Plot) and plot.titled and plot.chart.title):
        return None
    return (Run(plot.chart.title),), [replace(first, content=replace(plot, titled=False)), *others]


def _lead(section: Section, longest: float) -> Runs:
    """The section's own text, if it is a little prose."""
    paras = [piece for piece in section.shown if is_prose(piece)]
    if len(paras) < len(section.shown) or sum(ems(para.runs) for para in paras) > longest:
        return ()
    # Sentences out of one paragraph go back together; whole paragraphs keep their lines.
    return tuple(run for para in paras for run in (*(() if para.hold else (Run("\n"),)), *para.runs))[1:]


def _opener(layout: Layout, title: Runs, texts: list[Runs], marks: list[Mark]) -> Slide:
    """A cover or a divider. Texts share the last slot if there are too few, and go to the notes if none."""
    slots = text_slots(layout)
    if len(slots) < len(texts):
        together = tuple(run for text in texts if text for run in (Run("\n"), *text))[1:]
        texts = [together]
    placed = [fitted(layout.title, title)]
    placed += [fitted(slot, text, smallest=14) for slot, text in zip(slots, texts, strict=False) if text]
    unplaced = [Mark(note=words(text)) for text in texts if text and not slots]
    cut = [mark for _, found in placed for mark in found]
    return Slide(layout, tuple(shape for shape, _ in placed), (*cut, *unplaced, *marks))
