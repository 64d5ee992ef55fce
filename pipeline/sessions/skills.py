"""Agent Skills: a folder whose SKILL.md tells a model how to do one kind of work."""

import re
from pathlib import Path, PurePosixPath

from msgspec import Struct

import pipeline
from pipeline.diagnostics import Place, did_you_mean, problem
from pipeline.engine import Reads, rule
from pipeline.engine.files import folder_listing

# Real skills have unknown keys and unquoted colons there, so it is not read as YAML.
_FRONT_MATTER = re.compile(r"(?s)\A\s*---[ \t]*\n.*?\n---[ \t]*(\n|\Z)")


class Skill(Struct, frozen=True):
    name: str
    file: str  # the project path of its SKILL.md; empty for a built-in one


@rule(quiet=True)
def project_skills(reads: Reads, _: None) -> dict[str, str]:
    paths = map(PurePosixPath, reads.ask(folder_listing, "skills"))
    return {
        path.parts[1]: str(path) for path in paths if len(path.parts) == 3 and path.name.upper() == "SKILL.MD"
    }


def find_skill(reads: Reads, name: str, at: Place) -> Skill:
    """The project's own shadows a built-in one."""
    own = reads.ask(project_skills, None)
    if name in own:
        return Skill(name, own[name])
    built_in = sorted(file.parent.name for file in _built_in_folder().glob("*/SKILL.md"))
    if name in built_in:
        return Skill(name, "")
    raise problem(
        at, f'no skill named "{name}"', did_you_mean(name, dict.fromkeys([*own, *built_in])), "usage"
    )


def instructions(reads: Reads, skill: Skill) -> str:
    if skill.file:
        text = reads.text(skill.file) or ""
    else:
        text = (_built_in_folder() / skill.name / "SKILL.md").read_text(encoding="utf-8")
    return _FRONT_MATTER.sub("", text).strip()


def _built_in_folder() -> Path:
    package = Path(pipeline.__file__).parent
    in_wheel = package / "builtin_skills"
    return in_wheel if in_wheel.is_dir() else package.parent / "skills"
