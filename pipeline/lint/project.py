"""The checks, in order."""

from collections.abc import Container, Iterator

from msgspec import Struct

from pipeline.diagnostics import Problem
from pipeline.engine import Reads
from pipeline.lint.ambiguity import ambiguous_links
from pipeline.lint.findings import KINDS, Finding
from pipeline.lint.pages import Wiki, faults
from pipeline.lint.reach import unreached
from pipeline.lint.recipes import check_model, check_recipes
from pipeline.listener import Listener
from pipeline.options import Options
from pipeline.sessions.skills import catalogue
from pipeline.stages.prepare import read_settings
from pipeline.stages.run import Run
from pipeline.stages.written import outdated_pages

_GRAVEST_FIRST = ("usage", "error", "waiting", "warning", "note")


class Checked(Struct, frozen=True):
    status: int
    findings: tuple[Finding, ...]


def check(reads: Reads, *, strict: bool, skipped: Container[str]) -> Checked:
    # A skill's fault is met twice if a recipe names the skill; the first to meet it has the better kind.
    kinds = {each.diagnostic: each.kind for each in reversed(list(_findings(reads)))}
    findings = [Finding(kind, found) for found, kind in kinds.items() if kind not in skipped]
    findings.sort(key=_order)
    run = Run(reads, Options(strict=strict), Listener())
    run.report("", (each.diagnostic for each in findings))
    return Checked(run.finish().status, tuple(findings))


def _findings(reads: Reads) -> Iterator[Finding]:
    try:
        settings = read_settings(reads)
    except Problem as error:
        # Without `ignore:` and `roots:`, all else that we might say would be a guess.
        yield from (Finding("settings", found) for found in error.diagnostics)
        return
    yield from (Finding("settings", found) for found in check_model(reads, settings))
    yield from (Finding("skill", found) for found in catalogue(reads).problems())
    tasks, mistakes = check_recipes(reads, settings)
    yield from (Finding("recipe", found) for found in mistakes)
    yield from (Finding("stale-page", found) for found in outdated_pages(reads))
    wiki = Wiki(reads, settings, tasks)
    yield from faults(reads, wiki)
    yield from ambiguous_links(reads, wiki)
    yield from unreached(reads, wiki)


def _order(finding: Finding) -> tuple[int, int, str, int, str]:
    found = finding.diagnostic
    gravity = _GRAVEST_FIRST.index(found.severity)
    return gravity, KINDS.index(finding.kind), found.at.path, found.at.line, found.message
