"""A line's text, links, pictures, footnotes and citations as Typst."""

from abc import ABC, abstractmethod
from typing import NamedTuple, assert_never

from pipeline.diagnostics import Place, Report
from pipeline.document.text import plain
from pipeline.document.theme import PAPER
from pipeline.document.tree import (
    Blocks,
    Cite,
    Code,
    Image,
    Inline,
    Inlines,
    LineBreak,
    Link,
    Math,
    Note,
    PageLink,
    Styled,
    Tag,
)
from pipeline.render.fonts import SANS, text_width
from pipeline.render.fonts.coverage import Typefaces
from pipeline.render.images import Picture, fit, picture
from pipeline.render.model import Document
from pipeline.render.outline import Outline
from pipeline.render.pdf import language
from pipeline.render.pdf.language import Language
from pipeline.render.pdf.syntax import WORD, joined, labelled, points, string, words

BODY_SIZE = 10.5
NOTE_SIZE = 8.5
_POINTS_TO_A_PIXEL = 0.75
_WIDEST_LETTER = 1.0  # ems
_DEEPEST = 12  # Typst limits nesting, so styles within more than this many are dropped
_LONGEST_URL = 8000  # bytes; Typst refuses more
_STYLES = {
    "emphasis": "emph",
    "strong": "strong",
    "strike": "strike",
    "highlight": "highlight",
    "underline": "underline",
    "superscript": "super",
    "subscript": "sub",
    "keyboard": "key",
}


class Frame(NamedTuple):
    """Where some content is set."""

    width: float
    size: float
    language: Language
    at: Place
    depth: int = 0
    in_note: bool = False
    height: float = 0  # the most that a picture may take


class InlineWriter(ABC):
    """`refused` holds formulas and pictures that Typst is known to fail on, with its reason for each."""

    def __init__(self, report: Report, document: Document, refused: dict[str, str]) -> None:
        self.report = report
        self.document = document
        self.outline = Outline(document)
        self.typefaces = Typefaces(report, document.theme, document.at)
        self.files: dict[bytes, str] = {}
        self.fragile: dict[str, None] = {}
        self._refused = refused
        self._pictures: dict[str, Picture | None] = {}
        self.cited: dict[tuple[str, str], str] = {}  # the footnotes that this section may refer to again
        self._citations = 0
        width, height = PAPER[document.theme.paper]
        self.margin = width * 0.115
        tallest = 0.8 * (height - 2.2 * self.margin)
        self.page = Frame(
            width - 2 * self.margin, BODY_SIZE, language.parse(document.lang), document.at, height=tallest
        )
        # `text_width` allows for Arial. Our face is narrower; a theme's may be as wide as Verdana.
        self.stretch = 0.96 if self.typefaces.body == SANS else 1.15

    @abstractmethod
    def note(self, blocks: Blocks, frame: Frame) -> str: ...

    def line(self, inlines: Inlines, frame: Frame) -> str:
        """A whole title, caption or cell, in the language that its letters call for."""
        found = frame.language.of(plain(inlines))
        if found == frame.language:
            return self.inlines(inlines, frame)
        return f"text({found.arguments},{self.inlines(inlines, frame._replace(language=found))})"

    def inlines(self, inlines: Inlines, frame: Frame, depth: int = 0) -> str:
        parts: list[str] = []
        marked = False
        for index, inline in enumerate(inlines):
            if isinstance(inline, str):
                # A mark sits against its word, whether or not a space was typed before it.
                before_mark = index + 1 < len(inlines) and isinstance(inlines[index + 1], Note | Cite)
                text = inline.rstrip(" ") if before_mark and not frame.in_note else inline
                parts += self.text(text, frame)
                marked = marked and not text
                continue
            was_marked, marked = marked, isinstance(inline, Note | Cite) and not frame.in_note
            if marked and was_marked:
                parts.append("comma")
            parts.append(self._inline(inline, frame, depth))
        return joined(parts)

    def text(self, text: str, frame: Frame, *, mono: bool = False) -> list[str]:
        text = self.typefaces.drawable(text, frame.at).replace("\t", " ")
        ems = frame.width / frame.size
        longest = max(1, int(ems / _WIDEST_LETTER))
        if len(text) > longest:
            # Counting letters is quick, but most are far narrower than the widest.
            long_words = [word for word in text.split(" ") if len(word) > longest]
            widths = [
                (len(word), text_width(word, self.stretch, mono=mono))
                for word in WORD.findall(" ".join(long_words))
            ]
            too_wide = [int(length * ems / width * 0.9) for length, width in widths if width > ems + 0.01]
            longest = max(longest, min(too_wide)) if too_wide else len(text)
        return words(text, longest, compounds=not frame.language.rtl)

    def code(self, text: str, frame: Frame) -> str:
        return f"code({joined(self.text(text, frame, mono=True))})"

    def formula(self, tex: str, frame: Frame, *, display: bool) -> str | None:
        from pipeline.render.math import to_typst

        if self.typefaces.drawable(tex, frame.at) != tex:
            return None
        if (math := to_typst(self.report, frame.at, tex)) is None:
            return None
        code = f"formula({string(math)},{string(tex)},{str(display).lower()})"
        if not self._accepted(code, frame.at, "the formula is shown as TeX"):
            return None
        return f"fitted({points(frame.width)},{code})" if display else code

    def image(self, image: Image, frame: Frame) -> str | None:
        at = Place(frame.at.path, image.line or frame.at.line)
        if image.source not in self._pictures:
            data = self.document.assets[image.source]
            self._pictures[image.source] = picture(self.report, data, at, vector=True)
        found = self._pictures[image.source]
        return found and self.placed(found, image.alt or image.title, frame._replace(at=at), image.width)

    def placed(self, found: Picture, alt: str, frame: Frame, pixels: float = 0) -> str | None:
        data = found.data
        if found.kind == "svg":
            data = self.typefaces.drawable(data.decode(), frame.at).encode()
        name = self.files.setdefault(data, f"{len(self.files)}.{found.kind}")
        scale = _POINTS_TO_A_PIXEL * (pixels / found.width if pixels else 1)
        width, height = fit(found.width * scale, found.height * scale, frame.width, frame.height)
        size = f"width:{points(max(width, 0.1))},height:{points(max(height, 0.1))}"
        code = f"image({string(name)},{size},alt:{string(alt) if alt else 'none'})"
        return code if self._accepted(code, frame.at, "the picture is left out") else None

    def _accepted(self, code: str, at: Place, outcome: str) -> bool:
        if code in self._refused:
            self.report.warn(at, f"{outcome} in the PDF: {self._refused[code]}")
            return False
        self.fragile[code] = None
        return True

    def _inline(self, inline: Inline, frame: Frame, depth: int) -> str:
        match inline:
            case str():
                return joined(self.text(inline, frame))
            case Styled(style, children):
                if depth > _DEEPEST:
                    return self.inlines(children, frame, depth)
                return f"{_STYLES[style]}({self.inlines(children, frame, depth + 1)})"
            case Code(text):
                return self.code(text, frame)
            case PageLink(children=children):
                body, target = self.inlines(children, frame, depth + 1), self.outline.target(inline)
                return f"goto(label({string(target)}),{body})" if target else body
            case Link(url, children):
                body = self.inlines(children or (url,), frame, depth + 1)
                if len(url.encode()) > _LONGEST_URL:
                    self.report.warn(frame.at, "a link's address is too long for a PDF", near=url[:60])
                    return body
                return f"goto({string(url)},{body})" if url else body
            case Math(tex):
                return self.formula(tex, frame, display=False) or self.code(" ".join(tex.split()), frame)
            case LineBreak():
                return "linebreak()"
            case Image():
                image = self.image(inline, frame)
                return f"box({image})" if image else joined(self.text(inline.alt or inline.source, frame))
            case Note(blocks):
                if frame.in_note:
                    return f"aside({self.note(blocks, frame._replace(depth=frame.depth + 1))})"
                return f"footnote({self.note(blocks, self._note_frame(frame))})"
            case Cite():
                return self._cite(inline, frame)
            case Tag(name):
                return f"tag({joined(self.text(f'#{name}', frame))})"
            case _:
                assert_never(inline)

    def _note_frame(self, frame: Frame) -> Frame:
        return self.page._replace(width=self.page.width - 16, size=NOTE_SIZE, at=frame.at, in_note=True)

    def source(self, cite: Cite, frame: Frame) -> str:
        """The source's name and number, which lead to the list of sources."""
        source = self.document.source(cite)
        body = self.line((f"{source.label(cite.place)} [{source.number}]",), frame)
        return f"link(<source--n{source.number}>,{body})"

    def _cite(self, cite: Cite, frame: Frame) -> str:
        if frame.in_note:
            return f"aside({self.source(cite, frame)})"
        key = cite.source, cite.place
        if key in self.cited:
            return f"footnote(<{self.cited[key]}>)"
        self._citations += 1
        self.cited[key] = f"cite--n{self._citations}"
        return labelled(f"footnote({self.source(cite, self._note_frame(frame))})", self.cited[key])
