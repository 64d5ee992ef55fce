"""Telling the user what the checks took out of a text, on every build and not only the first."""

from collections.abc import Iterator, Mapping

from pipeline.diagnostics import Diagnostic, Place, Severity, count

# By the name of the count in the lock.
_FINDINGS: dict[str, tuple[str, str, Severity]] = {
    "citations_removed": ("citation", "of something that the session was not shown", "warning"),
    "data_blocks_removed": ("chart or table block", "over data that the session was not shown", "warning"),
    "sentences_removed": ("sentence", "that no source bears out", "note"),
}


def findings(path: str, counts: Mapping[str, int]) -> Iterator[Diagnostic]:
    for key, (noun, which, severity) in _FINDINGS.items():
        if number := counts.get(key):
            hint = "read the text; an edit to it ends this message" if severity == "warning" else ""
            yield Diagnostic(Place(path), f"left out {count(number, noun)} {which}", hint, severity)
    if counts.get("sentences_quoted"):
        message = "only quotes its sources: they bore out none of the model's own words"
        yield Diagnostic(Place(path), message, "reword the prompt, or use a larger model", "warning")
    if shown := counts.get("passages_shown"):
        message = f"the sources did not fit the model's context: it saw the best {shown:,} of "
        hint = "select fewer sources, split the work with `for_each`, or use a model with a larger `context`"
        yield Diagnostic(Place(path), message + count(counts.get("passages", shown), "passage"), hint, "note")
