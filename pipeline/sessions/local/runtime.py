"""Importing llama.cpp so that it can share a process with the PDF renderers."""

import sys
from importlib import import_module
from typing import Any


def _take_cython_modules() -> dict[str, Any]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.startswith("_cython_")}


def _import_apart(name: str) -> Any:
    """Extensions built by one Cython release share their helper types through a hidden module.

    xllamacpp's are of another size than uharfbuzz's and fontTools', so whichever came second would
    refuse to load. Here it gets a hidden module of its own.
    """
    others = _take_cython_modules()
    try:
        return import_module(name)
    finally:
        _take_cython_modules()
        sys.modules.update(others)


xllamacpp = _import_apart("xllamacpp")
