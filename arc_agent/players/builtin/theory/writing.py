"""Writes a theory as `world_model.py`: its facts as named constants, then the general rules."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from arc_agent.players.builtin.bars import Bar
from arc_agent.players.builtin.theory.facts import Theory
from arc_agent.players.builtin.theory.lattice import Kind

COLOUR_NAMES = (
    *("white", "silver", "grey", "slate", "charcoal", "black", "magenta", "pink"),
    *("red", "blue", "sky", "yellow", "orange", "maroon", "green", "purple"),
)
LINE_WIDTH = 100
HEADER = '''"""The game as a board of tiles, induced from the frames seen so far."""

from collections import namedtuple

import numpy as np
'''


class _Code(str):
    """Text that is written as it stands."""


def model_source(theory: Theory) -> str:
    names = _name_kinds(theory.kinds)
    lines = [HEADER]
    for comment, constants in _facts(theory):
        lines.append(f"# {comment}")
        lines += [_assignment(name, value, names) for name, value in constants.items()]
        lines.append("")
    return "\n".join([*lines, _rules()])


def _facts(theory: Theory) -> Iterator[tuple[str, dict[str, object]]]:
    lattice, walking, clicking = theory.lattice, theory.walking, theory.clicking
    yield (
        "The board: a tile's side, the first tile's corner, and the number of tiles.",
        {
            "TILE, LEFT, TOP": tuple(lattice),
            "COLUMNS, ROWS": (lattice.columns, lattice.rows),
        },
    )
    yield (
        "Each kind of tile, one hex digit a pixel.",
        {"KINDS": {kind: _picture(kind, lattice.size) for kind in theory.kinds}},
    )
    yield (
        "What the keys move, and where to. A key that has moved nothing yet has possible moves.",
        {
            "AVATAR": walking.avatar,
            "MOVES": walking.moves,
            "POSSIBLE_MOVES": walking.possible_moves,
        },
    )
    yield (
        "What the avatar stands on when a level begins.",
        {
            "FLOOR": walking.floor,
            "STARTS_ON": {
                n: kind for n, kind in walking.starts_on.items() if kind != walking.floor
            },
        },
    )
    yield (
        "What lets the avatar in, blocks it, kills it, or sends it to its twin.",
        {
            "WALKABLE": walking.walkable,
            "WALLS": walking.walls,
            "DEADLY": walking.deadly,
            "PORTALS": walking.portals,
        },
    )
    yield (
        "What is left of a tile that is picked up or pushed, and what entering one does elsewhere.",
        {
            "LEAVES": {kind: left for kind, left in walking.leaves.items() if kind != left},
            "SWITCHES": walking.switches,
        },
    )
    yield (
        "(pushed tile, the tile beyond it): what that one becomes. Bumps are pushes that failed.",
        {"PUSHES": walking.pushes, "BUMPS": walking.bumps},
    )
    yield (
        "A click on a tile turns those that it reaches. Offsets are (dx, dy).",
        {
            "CAN_CLICK": theory.can_click,
            "TURNS": clicking.turns,
            "REACHES": clicking.reaches,
            "SPARES": {kind: spared for kind, spared in clicking.spares.items() if spared},
            "INERT": clicking.inert,
        },
    )
    yield "Status bars, and the cells that each action burns of the budget's.", _bar_facts(theory)
    yield (
        "The goal: stand on one of these, or leave none of those.",
        {"GOAL_REACH": theory.goal.reach, "GOAL_REMOVE": theory.goal.remove},
    )


def _bar_facts(theory: Theory) -> dict[str, object]:
    facts: dict[str, object] = {
        "BARS": [(_area(bar), bar.track.spent) for bar in theory.bars],
        "BURN": theory.budget.burn if theory.budget else 0,
        "REFILLS": theory.walking.refills,
    }
    if theory.budget:
        bar = theory.budget.bar
        facts["BUDGET_BAR"] = _area(bar)
        facts["BAR_FULL, BAR_SPENT"] = (bar.track.full, bar.track.spent)
        facts["BAR_DRAINS_BACKWARDS"] = bar.drains_backwards
    return facts


def _area(bar: Bar) -> _Code:
    rows, columns = bar.area
    return _Code(f"np.s_[{rows.start}:{rows.stop}, {columns.start}:{columns.stop}]")


def _picture(kind: Kind, size: int) -> str:
    digits = "".join(f"{colour:x}" for colour in kind)
    return " ".join(digits[start : start + size] for start in range(0, len(digits), size))


def _name_kinds(kinds: list[Kind]) -> dict[Kind, str]:
    """By their two commonest colours, numbered where that is not enough."""
    names, uses = {}, Counter[str]()
    for kind in kinds:
        name = "-".join(COLOUR_NAMES[colour] for colour, _ in Counter(kind).most_common(2))
        uses[name] += 1
        names[kind] = name if uses[name] == 1 else f"{name}-{uses[name]}"
    return names


def _assignment(name: str, value: object, names: dict[Kind, str]) -> str:
    line = f"{name} = {_literal(value, names)}"
    if len(line) <= LINE_WIDTH or not isinstance(value, dict | set | frozenset):
        return line
    return f"{name} = {{\n" + "".join(f"    {item},\n" for item in _items(value, names)) + "}"


def _literal(value: object, names: dict[Kind, str]) -> str:
    match value:
        case _Code():
            return value
        case bytes():
            return f'"{names[value]}"'
        case str():
            return f'"{value}"'
        case set() | frozenset() if not value:
            return "set()"
        case dict() | set() | frozenset():
            return "{" + ", ".join(_items(value, names)) + "}"
        case tuple() | list():
            inner = ", ".join(_literal(item, names) for item in value)
            return f"({inner})" if isinstance(value, tuple) else f"[{inner}]"
    return repr(value)


def _items(
    value: dict[object, object] | set[object] | frozenset[object], names: dict[Kind, str]
) -> list[str]:
    """Sorted, so that the same theory is always the same text."""
    if isinstance(value, dict):
        return sorted(f"{_literal(k, names)}: {_literal(v, names)}" for k, v in value.items())
    return sorted(_literal(item, names) for item in value)


@cache
def _rules() -> str:
    return files(__package__).joinpath("model_rules.txt").read_text(encoding="utf-8")
