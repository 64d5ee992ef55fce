"""Word's own list numbering: a definition for each kind of list, and an instance for each count."""

from typing import Literal, NamedTuple

from pipeline.render.docx.markup import fill, font

Kind = Literal["Bullet", "Number", "open", "done", "source"]
STEP = 400  # each level's indent, and the room for its marker
STYLED_LEVELS = 5  # Word has List Bullet, and List Bullet 2 to 5
_LEVELS = 9
_BULLETS = "•–"
_BOXES = {"open": "☐", "done": "☑"}


class Level(NamedTuple):
    definition: int
    depth: int
    left: int
    hanging: int = STEP
    borrowed: bool = False  # from a template


def list_style(kind: Kind, depth: int) -> str:
    level = min(depth + 1, STYLED_LEVELS)
    return f"List{'Number' if kind == 'Number' else 'Bullet'}{level if level > 1 else ''}"


class Numbering:
    def __init__(self, colour: str, first_id: int = 1) -> None:
        self.definitions: list[str] = []
        self.instances: list[str] = []
        self.borrowed: dict[str, Level | None] = {}  # the template's list styles, by our ids
        self._colour, self._first_id = colour, first_id
        self._defined: dict[tuple[Kind, int], int] = {}
        self._running: dict[int, int] = {}

    def level(self, kind: Kind, depth: int, nesting: int = 0) -> Level:
        """Lists that share a definition share a count, so one in a box or a note has its own `nesting`."""
        styled = depth < STYLED_LEVELS and (kind == "Bullet" or (kind == "Number" and not nesting))
        if styled and (borrowed := self.borrowed.get(list_style(kind, depth))):
            return borrowed
        nesting = nesting + depth // _LEVELS * 100 if kind == "Number" else 0
        depth %= _LEVELS
        return Level(self._definition(kind, nesting), depth, (depth + 1) * STEP)

    def running(self, level: Level) -> str:
        """The property for a bullet, or for a number that follows on."""
        if level.definition not in self._running:
            self._running[level.definition] = self._instance(level, "")
        return _property(self._running[level.definition], level)

    def restarted(self, level: Level, start: int) -> str:
        """The property for every item of one numbered list."""
        return _property(self._instance(level, fill("list-restart", depth=level.depth, start=start)), level)

    def _instance(self, level: Level, restart: str) -> int:
        number = self._first_id + len(self.instances)
        definition = f'<w:abstractNumId w:val="{level.definition}"/>'
        self.instances.append(f'<w:num w:numId="{number}">{definition}{restart}</w:num>')
        return number

    def _definition(self, kind: Kind, nesting: int) -> int:
        if (kind, nesting) not in self._defined:
            number = self._defined[kind, nesting] = self._first_id + len(self.definitions)
            levels = "".join(self._level_xml(kind, depth, nesting) for depth in range(_LEVELS))
            self.definitions.append(
                fill("list-definition", id=number, unique=0x57B00000 + number, levels=levels)
            )
        return self._defined[kind, nesting]

    def _level_xml(self, kind: Kind, depth: int, nesting: int) -> str:
        style = list_style(kind, depth)
        linked = kind in ("Bullet", "Number") and depth < STYLED_LEVELS and not nesting
        counted = {"Number": f"%{depth + 1}.", "source": f"[%{depth + 1}]"}
        return fill(
            "list-level",
            depth=depth,
            format="decimal" if kind in counted else "bullet",
            style=f'<w:pStyle w:val="{style}"/>' if linked and style not in self.borrowed else "",
            text=counted.get(kind) or _BOXES.get(kind) or _BULLETS[depth % 2],
            left=(depth + 1) * STEP,
            hanging=STEP,
            font=font("Segoe UI Symbol") if kind in _BOXES else "",
            colour=self._colour,
        )


def check_box(checked: bool) -> str:
    return _BOXES["done" if checked else "open"]


def _property(instance: int, level: Level) -> str:
    return f'<w:numPr><w:ilvl w:val="{level.depth}"/><w:numId w:val="{instance}"/></w:numPr>'
