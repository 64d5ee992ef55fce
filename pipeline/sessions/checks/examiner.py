"""What is wrong with one claim, in words that tell a model how to mend it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct

from pipeline.document.rewrite import rewritten
from pipeline.document.text import plain
from pipeline.document.tree import Code, CodeBlock, Diagram, Image, Link, Math, MathBlock, PageLink, Styled
from pipeline.document.write import to_markdown
from pipeline.sessions.checks.claims import Claim, nodes
from pipeline.sessions.checks.quotations import occurs, quoted_spans, wording_of
from pipeline.sessions.checks.references import References
from pipeline.sessions.checks.rules import Rules
from pipeline.sessions.checks.shown import Shown, Text, typed_in
from pipeline.sessions.figures import Figure, Ledger, stated

Check = Literal["citation", "figure", "quotation", "link", "data", "forbidden", "unsupported", "unjudged"]

_TERM = 2  # words in quotation marks that name a thing, and so may come from anything shown
_CONSTANT = re.compile(r"(?<![\d.,])(?:[012]|100)(?![\d%]|[.,]\d| ?[a-z]illion)")  # in code and formulas
_TEX_SPACING = re.compile(
    r"\\[,;! ]|\\(?=[%$])|\\(?:text|math)[a-z]*|\\phantom\{[^}]*\}|(?<=[\d,.])\}|\{(?=[\d,.}])"
)
_STYLING = re.compile(r"(?m)^\s*(?:style|classDef|linkStyle|%%).*$|#[0-9a-fA-F]{6}\b")
# A file that is credited in plain words: "(see raw/a.pdf)", "[wiki/a.md]", "Source: a.csv".
_CREDIT = re.compile(
    r"(?i)(?:^(?=\S+$)|[(\[（]|\bsee |according to |(?:sources?|来源)[:：] ?)"
    r"([\w/.-]+\.(?:md|pdf|docx|xlsx|pptx|csv))\b"
)
_AUTHOR = re.compile(r"\b([A-Z][\w-]+),? et al\b")
_DATA_KEY = re.compile(r"(?ms)^[\"']?query[\"']?\s*:(.*?)(?=^\w+:|\Z)")


class Failure(Struct, frozen=True):
    check: Check
    message: str


def words_of(claim: Claim) -> str:
    """What a reader sees of it, but for addresses and the names of pages."""
    match claim.block:
        case CodeBlock(text, _, title):
            return f"{title}\n{_CONSTANT.sub('n', text)}".strip()
        case Diagram(text):
            return _CONSTANT.sub("n", _STYLING.sub("", text))
        case MathBlock(tex):
            return _formula(tex)
    return plain(rewritten(claim.inlines, _as_read))[claim.numbering :].strip()


def _formula(tex: str) -> str:
    return _CONSTANT.sub("n", _TEX_SPACING.sub("", tex.replace("}{", " / ")))


def _as_read(node: Any) -> Any:
    match node:
        case Link(url, children) if plain(children) in (url, url.partition(":")[2].removeprefix("//")):
            return " "
        case PageLink(target, (label,)) if label == target:
            return "".join(re.split(r"([#?])", target)[1:]).replace("#", " ")
        case Image(alt=alt, title=title):
            return f" {alt} {title} "
        case Math(tex):
            return _formula(tex)
        case Code(text):
            return re.sub("[\"']", "′", text)
        case Styled("superscript" | "subscript", children) if len(plain(children)) == 1:
            return " "  # a power, or a footnote's mark
    return node


class Examiner:
    def __init__(self, rules: Rules, shown: Shown, references: References) -> None:
        self._rules, self._shown, self._references = rules, shown, references
        self._forbidden = {word: wording for word in rules.forbid if (wording := wording_of(word)).strip()}
        self.unread: set[Claim] = set()  # those whose figures rest on a picture

    def failures(self, claim: Claim) -> list[Failure]:
        return list(dict.fromkeys(self._failures(claim)))

    def _failures(self, claim: Claim) -> Iterator[Failure]:
        if isinstance(claim.block, CodeBlock) and claim.block.language in ("chart", "table"):
            yield from self._data(claim.block)
            return
        words, sources = words_of(claim), []
        yield from self._forbidden_in(f"{words} | {plain(claim.inlines)}")
        for cite in claim.cites:
            if source := self._shown.source(cite):
                sources.append(source)
            else:
                message = f"it cites {self._shown.written(cite)}, which is not a source that you were shown"
                yield Failure("citation", message)
        for path in () if claim.block else (*_CREDIT.findall(words), *_AUTHOR.findall(words)):
            if not (self._shown.path(path) or self._shown.mentions(path)):
                yield Failure("citation", f"it cites {path}, which is not a source that you were shown")
        for node in nodes(claim.inlines):
            yield from (Failure("link", fault) for fault in self._references.faults(node))
        figures = [it for it in stated(words, claim.heading) if not _counts(it, claim.items)]
        quotations = (
            [words] if claim.quoted else [words[a:b] for a, b in quoted_spans(words) if not claim.block]
        )
        failures = [*self._figures(figures, sources), *self._quotations(quotations, sources, claim.quoted)]
        if failures and any(map(self._shown.is_scan, claim.cites)):
            self.unread.add(claim)
        else:
            yield from failures

    def _forbidden_in(self, words: str) -> Iterator[Failure]:
        wording = wording_of(words) if self._forbidden else ""
        for word, sought in self._forbidden.items():
            # With its signs, `C++` is not `C`.
            signs = re.sub(r"[\w\s'’.-]", "", word)
            if any(f"{sought[:-1]}{ending} " in wording for ending in ("", "s")) and set(signs) <= set(words):
                yield Failure("forbidden", f'it has "{word}", which must not appear')

    def _figures(self, figures: Sequence[Figure], sources: Sequence[Text]) -> Iterator[Failure]:
        shown = self._shown
        # A small model did not choose its citations, so it cannot be asked to leave one off.
        own = [*sources, *shown.computed, *[shown.task] * self._rules.small] if sources else []
        for figure in figures:
            if not any(text.bears_out(figure) for text in own):
                holder = next((text for text in shown.everything if text.bears_out(figure)), None)
                # A source that names no year may be dated by another, or by the task.
                dating = figure.year and not any(source.has_year for source in sources)
                if not holder or (sources and not dating):
                    yield Failure("figure", f"the figure {figure.written} {_absent(sources, holder)}")

    def _quotations(
        self, quotations: Sequence[str], sources: Sequence[Text], block: bool
    ) -> Iterator[Failure]:
        for quotation in quotations:
            if not any(occurs(quotation, text.wording) for text in sources):
                holder = next((it for it in self._shown.everything if occurs(quotation, it.wording)), None)
                if not holder or (sources and (block or len(wording_of(quotation).split()) > _TERM)):
                    yield Failure("quotation", f'the quotation "{quotation}" {_absent(sources, holder)}')

    def _data(self, block: CodeBlock) -> Iterator[Failure]:
        if isinstance(result := self._references.run(block), str):
            yield Failure("data", f"the {block.language} block does not run: {result}")
            return
        table = to_markdown((result,))
        yield from self._forbidden_in(table)
        cells = Ledger(table.replace(result.title, "", 1), computed=True)
        query = found[1] if (found := _DATA_KEY.search(block.text)) else ""
        typed = [it for it in stated(_CONSTANT.sub("n", typed_in(query))) if cells.bears_out(it)]
        picked = Ledger(query)
        titled = [it for it in stated(result.title) if not (cells.bears_out(it) or picked.bears_out(it))]
        yield from self._figures([*typed, *titled], ())


def _counts(figure: Figure, items: int) -> bool:
    """As "three risks" does, ahead of a list of three."""
    return bool(items) and any(not it.unit and it.value == items for it in figure.amounts)


def _absent(sources: Sequence[Text], holder: Text | None) -> str:
    if not sources:
        return "is in nothing that you were shown"
    where = " or ".join(dict.fromkeys(source.name for source in sources))
    return f"is not in {where}" + (f", though {holder.name} has it" if holder else "")
