"""The templates of a new project's files."""

import json
from pathlib import Path

import jinja2

# None is named as a dot-file, which packaging tools would drop or obey.
FOLDER = Path(__file__).parent / "templates"

# Braces and square brackets already mean something in workflows, prompts and pages.
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FOLDER),
    variable_start_string="<{",
    variable_end_string="}>",
    block_start_string="<%",
    block_end_string="%>",
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_templates.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)  # JSON is YAML


def filled(name: str, /, **values: object) -> str:
    return _templates.get_template(name).render(values)
