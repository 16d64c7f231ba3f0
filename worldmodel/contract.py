"""What a world model is, and the history that it is held to."""

import zlib
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from events.actions import Action
from events.worlds import ARC, LONGEST_SIDE, MOST_SYMBOLS, Symbol, World

if TYPE_CHECKING:
    from worldmodel.board.rules import LearnedRules

# A backtest may take this long for each step, on top of the limit for one.
SECONDS_PER_STEP = 0.05
Grid = NDArray[np.signedinteger[Any]]
State = Any


def is_arc(world: World) -> bool:
    """ARC's actions have no names to speak of, and its steps no message and no reward."""
    return world.pixels and world.actions == ARC.actions


def as_action(value: Any, world: World = ARC) -> Action:
    """Read an action from its written form, an id or a tuple. Only a click keeps its position."""
    given = value.replace(":", ",").split(",") if isinstance(value, str) else value
    number, *position = given if isinstance(given, tuple | list) else [given]
    if isinstance(number, str) and number.strip().isidentifier():
        number = world.read(number).id
    number, *position = map(_int_or_none, [number, *position])
    if number is None or not 0 <= number <= len(world.actions):
        raise ValueError(f"{value!r} is not an action")
    if world.name_of(number) not in world.positional:
        return Action(number)
    if len(position) != 2 or None in position:
        raise ValueError(f"{value!r} is a click without x and y")
    return Action(number, *position)


def _int_or_none(value: Any) -> int | None:
    return None if value is None else int(value)


def changed_cells(before: Grid, after: Grid) -> NDArray[np.bool_]:
    """Where the grid has taken another shape, every cell has changed."""
    return np.asarray(before != after) if before.shape == after.shape else np.ones_like(after, bool)


def as_claims(predicted: NDArray[Any]) -> Grid:
    """A prediction as it is stored. Whatever is no symbol stays none."""
    claims: Grid = np.clip(predicted.astype(int), -1, MOST_SYMBOLS).astype(np.int16)
    return claims


def pack_grid(grid: Grid) -> dict[str, Any]:
    return {"shape": grid.shape, "cells": grid.astype("<i2").tobytes().hex()}


def unpack_grid(packed: dict[str, Any]) -> Grid:
    return np.frombuffer(bytes.fromhex(packed["cells"]), "<i2").reshape(packed["shape"])


class Packed(NamedTuple):
    """Frames as bytes. They are compressed, which keeps a long history small, unless `plain`."""

    cells: bytes
    shape: tuple[int, ...]
    dtype: str
    plain: bool

    @classmethod
    def of(cls, frames: Grid) -> "Packed":
        # One of ARC's frames is small already.
        plain = frames.itemsize == 1 and frames.ndim == 2
        cells = frames.tobytes() if plain else zlib.compress(frames.tobytes(), 1)
        return cls(cells, frames.shape, frames.dtype.char, plain)

    def unpack(self) -> Grid:
        cells = self.cells if self.plain else zlib.decompress(self.cells)
        return np.frombuffer(cells, self.dtype).reshape(self.shape)


_unpacked = lru_cache(maxsize=8)(Packed.unpack)


@dataclass(frozen=True, slots=True)
class DecodedStep:
    """An action and what followed. `shown` is the last frame, or None where that was lost.

    `out_of_time` is an ending by the world's own time limit, which is no death.
    """

    action: Action
    shown: Grid | Packed | None
    level: int
    dead: bool = False
    won: bool = False
    legal: tuple[int, ...] = ()
    animation: Packed | None = None
    message: str | None = None
    reward: float | None = None
    out_of_time: bool = False
    new_symbols: tuple[Symbol, ...] = ()

    @property
    def grid(self) -> Grid | None:
        return _unpacked(self.shown) if isinstance(self.shown, Packed) else self.shown

    @property
    def frames(self) -> Grid:
        """Every animation frame, indexed [frame, y, x]. The last is `grid`."""
        if self.animation:
            return self.animation.unpack().copy()
        return np.zeros((0, 0, 0), np.int8) if (grid := self.grid) is None else grid[None].copy()

    def extend(self, world: World) -> World:
        """The world with the symbols that this step adds."""
        new = tuple(symbol for symbol in self.new_symbols if symbol not in world.symbols)
        return replace(world, symbols=world.symbols + new) if new else world

    def clears(self, before: "DecodedStep") -> bool:
        """A game may be won without counting its last level."""
        return self.level > before.level or (self.won and not before.won)

    def __repr__(self) -> str:
        return f"Step(action={self.action}, level={self.level}, dead={self.dead})"


@dataclass
class Judgement:
    """A predicted grid, with what was `wrong` and what merely had a new look, as sentences."""

    claims: NDArray[Any]
    wrong: list[str] = field(default_factory=list)
    news: list[str] = field(default_factory=list)

    def differs_from(self, grid: Grid) -> bool:
        wrong = self.claims[self.claims != grid] if self.claims.shape == grid.shape else self.claims
        return bool(wrong.size) and bool(wrong.max() >= 0)


def never(state: State) -> bool:
    return False


@dataclass(frozen=True)
class WorldModel:
    """One instance of a world model's module. None stands for the contract's default."""

    names: dict[str, Any]
    step: Callable[[State, Action], State]
    # On the board, these two are given a board in place of the grid and the frames.
    ground: Callable[[Any, int], State] = lambda grid, level: grid
    observe: Callable[[State, Any], State] | None = None
    render: Callable[[State], Any] = lambda state: state
    is_goal: Callable[[State], Any] = never
    is_dead: Callable[[State], Any] = never
    actions: Callable[[State], Iterable[Action]] | None = None
    key: Callable[[State], Hashable] | None = None
    heuristic: Callable[[State], float] | None = None
    # These two are given the state before a step, the action and the state after it.
    reward: Callable[[State, Action, State], float | None] | None = None
    message: Callable[[State, Action, State], str | None] | None = None
    world: World = ARC
    # Whether `step` may answer with an `Unknown` in place of a state.
    may_abstain: bool = False
    # The learned rules that steps are handed to. Their goal is None where they cannot tell.
    rules: "Callable[[], LearnedRules | None]" = lambda: None
    goal_is_learned: bool = False
    # On the board, the state after a step that was not predicted, from the one before it.
    recover: Callable[[State, dict[str, Any]], State] | None = None
    # A goal for search alone, and a heuristic that Schema's format finds for each level.
    search_goal: Callable[[State], Any] | None = None
    own_heuristic: Callable[[State], Callable[[State], float] | None] = lambda state: None
    # Only a world model on the board has this. It holds a state to the frame that was just read.
    judge: Callable[[State], Judgement | None] = lambda state: None

    @property
    def has_goal(self) -> bool:
        rules = self.rules() if self.goal_is_learned else None
        return bool(rules and rules.goals) if self.goal_is_learned else self.is_goal is not never

    def predict(self, state: State) -> NDArray[Any]:
        try:
            grid = np.asarray(self.render(state))
        except ValueError:
            if "render" in self.names:
                raise
            raise TypeError("the state is no grid, so the model needs render(state)") from None
        if grid.ndim != 2 or grid.dtype.kind not in "iuf" or max(grid.shape) > LONGEST_SIDE:
            found = f"shape {grid.shape}, dtype {grid.dtype}"
            size = "64×64 " * is_arc(self.world)
            raise TypeError(f"render must give a {size}grid of integers, not {found}")
        return grid
