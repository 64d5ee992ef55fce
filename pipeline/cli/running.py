"""Running one build for a command, and printing what came of it."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from pipeline.build import build
from pipeline.cli.console import Console
from pipeline.cli.project import engine_for
from pipeline.diagnostics import count
from pipeline.options import Options
from pipeline.recipe.schema import Recipe
from pipeline.stages.run import Result


def run_build(
    root: Path,
    wanted: Sequence[str] | dict[str, Recipe],
    options: Options,
    *,
    jobs: int | None,
    json: bool,
    out: Path | None = None,
    visiting: bool = False,
) -> int:
    """Returns the exit status. No cache is left in a project that we are only `visiting`."""
    console = Console()
    first_look = options.dry_run and not (root / ".wikibake").exists()
    with engine_for(root, console, jobs, leave_no_cache=visiting or first_look) as engine:
        result = build(engine, wanted, options, console, out)
    print(_as_json(result) if json else "\n".join(summary(result, options)))
    return result.status


def summary(result: Result, options: Options) -> list[str]:
    lines = []
    used = []
    for recipe, sections in result.sessions.items():
        for section in sections:
            name = f"{recipe}/{section.session}" + (f" for {section.item}" if section.item else "")
            if section.state == "would run":
                lines.append(f"would run {name}: {section.reason}")
            if section.state in ("written", "would run"):
                used.append(section)
    for made in result.outputs:
        if made.state != "fresh":
            lines.append(f"{made.state} {made.path}" + (f": {made.reason}" if made.reason else ""))
    changed = sum(made.state != "fresh" for made in result.outputs)
    fresh = len(result.outputs) - changed
    parts = [f"{count(changed, 'output')} {'to build' if options.dry_run else 'built'}"] if changed else []
    if fresh:
        parts.append(f"{fresh if changed else count(fresh, 'output')} up to date")
    if used:
        tokens = sum(section.input_tokens + section.output_tokens for section in used)
        prices = [section.dollars for section in used if section.dollars is not None]
        cost = f"{'about ' if options.dry_run else ''}{count(tokens, 'token')}"
        cost += f", ${sum(prices):,.2f}" if prices else ""
        parts.append(f"{count(len(used), 'session')} {'to run' if options.dry_run else 'run'} ({cost})")
    severities = [diagnostic.severity for diagnostic in result.diagnostics]
    for number, noun in (
        (severities.count("warning"), "warning"),
        (severities.count("error") + severities.count("usage"), "error"),
    ):
        parts += [count(number, noun)] if number else []
    parts += [f"{severities.count('waiting')} waiting"] if "waiting" in severities else []
    lead = "Failed" if result.status in (1, 2) else "Done" if changed or used else "Nothing to do"
    lead = "Stopped" if result.status == 3 else "Dry run" if options.dry_run and lead == "Done" else lead
    return [*lines, f"{lead}: {', '.join(parts)}." if parts else f"{lead}."]


def _as_json(result: Result) -> str:
    sessions = [
        {"recipe": recipe, **msgspec.structs.asdict(section)}
        for recipe, sections in result.sessions.items()
        for section in sections
    ]
    diagnostics = [
        {
            "severity": "error" if each.severity == "usage" else each.severity,
            "path": each.at.path,
            "line": each.at.line,
            "message": each.message,
            "hint": each.hint,
        }
        for each in result.diagnostics
    ]
    whole = {
        "status": result.status,
        "outputs": result.outputs,
        "sessions": sessions,
        "diagnostics": diagnostics,
    }
    return msgspec.json.format(msgspec.json.encode(whole)).decode()
