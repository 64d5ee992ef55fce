"""Real git repositories with a past."""

import subprocess
from datetime import UTC, datetime, timedelta


def ago(days):
    return datetime.now(UTC) - timedelta(days)


def git(project, *arguments, days=0, cwd=None):
    env = {name: value for name, value in project.env.items() if not name.startswith("GIT_")}
    for who in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{who}_NAME": "Potter", f"GIT_{who}_EMAIL": "potter@example.com"}
        env[f"GIT_{who}_DATE"] = ago(days).isoformat(timespec="seconds")
    subprocess.run(
        ["git", *map(str, arguments)], cwd=cwd or project.root, env=env, check=True, capture_output=True
    )


def commit(project, files, days=0, top=None):
    """`top` is the repository's root, if the project is a folder within it."""
    project.write({".gitignore": "outputs/\n.wikibake/\nscratch/\n", **files})
    git(project, "init", "-q", "-b", "main", cwd=top)
    git(project, "add", "-A", cwd=top)
    git(project, "commit", "-qm", "Work", "--allow-empty", days=days, cwd=top)
    return project


def clone(project, into, *options):
    git(project, "clone", "-q", *options, project.root.as_uri(), into.root)
    return into
