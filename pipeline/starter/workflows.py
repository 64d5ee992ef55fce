"""The workflows for GitHub Actions, and where they are to install wikibake from."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from pipeline.diagnostics import NOWHERE, Place, Report, problem
from pipeline.document.anchors import slug
from pipeline.starter.templating import filled

# Nothing in it needs quoting, in YAML, in an expression or in a shell.
_PLAIN_SOURCE = re.compile(
    r"git\+https://[\w.-]+\.[a-z]+(:\d+)?/[\w./~%-]+@[0-9a-f]+(#subdirectory=[\w./-]+)?"
)


def workflows(report: Report, root: Path) -> dict[str, str]:
    """By their paths from the project. GitHub reads them only at the top of the repository."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    within = root.relative_to(top)
    if re.search(r"\$\{\{|[*?\[\n]", within.as_posix()):
        raise problem(Place(str(within)), "cannot be named in a workflow", "rename the folder", "usage")
    name = "-".join(("wikibake", *map(slug, within.parts)))
    values = {"name": name, "folder": within.as_posix(), "prefix": "".join(f"{it}/" for it in within.parts)}
    source = install_source()
    files = {
        f"{'../' * len(within.parts)}.github/workflows/{name}-{kind}.yml": filled(
            f"github/{kind}.yml", source=source, **values
        )
        for kind in ("check", "nightly")
    }
    if not source and not all((root / path).exists() for path in files):
        message = "the workflows must be told where to install wikibake from: this copy came from no git URL"
        report.note(NOWHERE, message, "gh variable set WIKIBAKE_SOURCE --body git+https://HOST/PATH@COMMIT")
    return files


def install_source() -> str:
    """The commit that this copy was installed from, as pip names it; empty unless a runner could fetch it."""
    try:
        origin = json.loads(metadata.distribution("wikibake").read_text("direct_url.json") or "{}")
        url, vcs = urlsplit(origin["url"]), origin["vcs_info"]
        # A runner has no SSH key, and a password or token must not be written into a repository.
        port = f":{url.port}" if url.port and url.scheme == "https" else ""
        source = f"{vcs['vcs']}+https://{url.hostname}{port}{url.path}@{vcs['commit_id']}"
    except (metadata.PackageNotFoundError, KeyError, ValueError):
        return ""
    source += f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    return source if url.scheme in ("https", "ssh") and _PLAIN_SOURCE.fullmatch(source) else ""
