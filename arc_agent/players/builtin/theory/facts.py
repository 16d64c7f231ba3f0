"""What a theory holds. `model_rules.txt` says what each fact does."""

from dataclasses import dataclass, field
from typing import NamedTuple

from arc_agent.players.builtin.bars import Bar
from arc_agent.players.builtin.theory.lattice import Board, Kind, Lattice, Offset


class Unexplained(Exception):
    """No theory of this form fits the history."""


def settle[K, V](table: dict[K, V], key: K, value: V) -> None:
    if table.setdefault(key, value) != value:
        raise Unexplained


class Change(NamedTuple):
    """A transition in tiles. `clicked` is None for a key, and for a click beside the board."""

    level: int
    before: Board
    action_id: int
    clicked: int | None
    after: Board
    cleared: bool
    killed: bool
    refilled: bool
    opens_try: bool


class Budget(NamedTuple):
    bar: Bar
    burn: int


@dataclass
class Walking:
    avatar: Kind | None = None
    moves: dict[int, Offset] = field(default_factory=dict)
    possible_moves: dict[int, list[Offset]] = field(default_factory=dict)
    starts_on: dict[int, Kind] = field(default_factory=dict)
    walkable: set[Kind] = field(default_factory=set)
    walls: set[Kind] = field(default_factory=set)
    bumps: set[tuple[Kind, Kind | None]] = field(default_factory=set)
    pushes: dict[tuple[Kind, Kind | None], Kind] = field(default_factory=dict)
    leaves: dict[Kind, Kind] = field(default_factory=dict)
    switches: dict[Kind, dict[Kind, Kind]] = field(default_factory=dict)
    portals: set[Kind] = field(default_factory=set)
    refills: set[Kind] = field(default_factory=set)
    deadly: set[Kind] = field(default_factory=set)

    @property
    def floor(self) -> Kind | None:
        return next(iter(self.starts_on.values()), None)


@dataclass
class Clicking:
    turns: dict[Kind, Kind] = field(default_factory=dict)
    reaches: dict[Kind, set[Offset]] = field(default_factory=dict)
    spares: dict[Kind, set[Offset]] = field(default_factory=dict)
    inert: set[Kind] = field(default_factory=set)


class Goal(NamedTuple):
    """Stand on a tile of the kinds in `reach`, or leave none of those in `remove`."""

    reach: frozenset[Kind] = frozenset()
    remove: frozenset[Kind] = frozenset()


@dataclass
class Theory:
    lattice: Lattice
    kinds: list[Kind]
    can_click: bool
    walking: Walking
    clicking: Clicking
    goal: Goal
    budget: Budget | None
    bars: tuple[Bar, ...]
