"""What a world model is, and the history that it is held to."""

import zlib
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from events.actions import CLICK_ID, Action

SIDE = 64
# A backtest may take this long for each step, on top of the limit for one.
SECONDS_PER_STEP = 0.05
Grid = NDArray[np.int8]
State = Any


def as_action(value: Any) -> Action:
    """Read an action from its written form, an id or a tuple. Only a click keeps its position."""
    if isinstance(value, str):
        value = value.replace(":", ",").split(",")
    number, *position = map(_int_or_none, value if isinstance(value, tuple | list) else [value])
    if number is None or not 0 <= number <= 7:
        raise ValueError(f"{value!r} is not an action")
    if number != CLICK_ID:
        return Action(number)
    if len(position) != 2 or None in position:
        raise ValueError(f"{value!r} is a click without x and y")
    return Action(number, *position)


def _int_or_none(value: Any) -> int | None:
    return None if value is None else int(value)


@dataclass(frozen=True, slots=True)
class DecodedStep:
    """An action and what followed. `grid` is None where the frame was lost."""

    action: Action
    grid: Grid | None
    level: int
    dead: bool = False
    won: bool = False
    legal: tuple[int, ...] = ()
    packed_animation: bytes = b""

    @property
    def frames(self) -> Grid:
        """Every animation frame, indexed [frame, y, x]. The last is `grid`."""
        if self.packed_animation:
            cells = bytearray(zlib.decompress(self.packed_animation))
            return np.frombuffer(cells, dtype=np.int8).reshape(-1, SIDE, SIDE)
        return np.zeros((0, SIDE, SIDE), np.int8) if self.grid is None else self.grid[None].copy()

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

    def differs_from(self, grid: Grid | None) -> bool:
        return bool(((self.claims >= 0) & (self.claims != grid)).any())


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
    # Only Schema's format has these: a goal for search alone, and a heuristic found per level.
    search_goal: Callable[[State], Any] | None = None
    own_heuristic: Callable[[State], Callable[[State], float] | None] = lambda state: None
    # Only a world model on the board has this. It holds a state to the frame that was just read.
    judge: Callable[[State], Judgement | None] = lambda state: None

    def predict(self, state: State) -> NDArray[Any]:
        grid = np.asarray(self.render(state))
        if grid.shape != (SIDE, SIDE) or grid.dtype.kind not in "iuf":
            found = f"shape {grid.shape}, dtype {grid.dtype}"
            raise TypeError(f"render must give a {SIDE}×{SIDE} grid of integers, not {found}")
        return grid
