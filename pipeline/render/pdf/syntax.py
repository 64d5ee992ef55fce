"""Values as Typst expressions. All that a user wrote ends up inside a string literal, and nowhere else."""

from collections.abc import Iterable, Sequence


def string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def boolean(value: bool) -> str:
    return "true" if value else "false"


def joined(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else "{" + ";".join(parts) + "}" if parts else "[]"


def array(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}," for item in items) + ")"


def labelled(element: str, name: str) -> str:
    return f"[#{element}<{name}>]"


def colour(digits: str) -> str:
    return f'rgb("{digits}")'


def points(length: float) -> str:
    return f"{length:.2f}pt"
