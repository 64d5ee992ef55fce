"""A copy of a tree with some of its nodes, or its text, replaced."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import astuple

from pipeline.document.tree import DataTable, Node

T = TypeVar("T")


def rewritten(tree: T, change: Callable[[Any], Any]) -> T:
    """`change` is given each node and string, innermost first. It may return a list to stand for one.

    A DataTable is given whole: it may hold a million cells.
    """
    result: Any = tree
    if isinstance(tree, tuple):
        parts = [rewritten(part, change) for part in tree]
        result = tuple(each for part in parts for each in (part if type(part) is list else (part,)))
    elif isinstance(tree, str | DataTable):
        result = change(tree)
    elif isinstance(tree, Node):
        result = change(type(tree)(*(rewritten(field, change) for field in astuple(tree))))
    copy: T = result
    return copy
