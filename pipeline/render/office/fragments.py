"""XML kept beside the code as fragments, each under a `<!-- name -->` or `<!-- name: remark -->` line."""

import re
from functools import cache
from pathlib import Path


@cache
def fragments(folder: Path) -> dict[str, str]:
    """Those of every `.xml` file in the folder, by name, with their `{fields}` still to be filled."""
    found = {}
    for file in folder.glob("*.xml"):
        _, *pieces = re.split(r"<!-- ([\w-]+)(?::.*)? -->", file.read_text(encoding="utf-8"))
        for name, text in zip(pieces[::2], pieces[1::2], strict=True):
            # A line ending is a space between attributes, and nothing between elements.
            found[name] = re.sub(r"\n\s*", "", re.sub(r'"\n\s*', '" ', text.strip()))
    return found
