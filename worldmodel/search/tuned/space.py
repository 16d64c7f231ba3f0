"""What the compiled searches need from a world, and how it is held to the plain world model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from worldmodel.contract import State
from worldmodel.search.best import Best
from worldmodel.search.problem import Pausable, Problem

# One state to a row, and one variable, or several cells, to each of its 16-bit words.
Rows = NDArray[np.uint16]
Array = NDArray[Any]
# Compiled code cannot be paused, so it is given this much at a time.
CHUNK_EDGES = 1 << 15
WORD, MOST_GUESSES = 0xFFFF, 5000
# What became of an edge, and what a state is. Both may have FAILED, or be MISSING from a table.
MOVED, STAYED, NOT_KNOWN, OPEN, WON, LOST, FAILED, MISSING = range(8)


# These are no Exceptions, so that a world model's handlers let them through.
class Untunable(BaseException):
    """The tuned path cannot serve this world model. The message is a clause that says why."""


class Unfit(BaseException):
    """The variables cannot hold a state, and have to be chosen again with it in mind."""


class Full(Unfit):
    """A variable needs more bits."""


class Space(Protocol):
    """Edge number `n * actions + k` is the kth action of row n."""

    actions: int
    # How many edges it has been asked for.
    edges: int

    @property
    def variables(self) -> range:
        """The words that hold one variable each."""

    @property
    def pieces(self) -> range:
        """The variables in which 0 leaves a piece out."""

    @property
    def cells(self) -> Sequence[tuple[int, int, int]]:
        """The word, shift and mask of each cell."""

    def pack(self, state: State) -> list[int]: ...

    def unpack(self, row: Rows) -> State:
        """Only a table can do this, and only in a table can something have FAILED."""

    def step(self, rows: Rows) -> Pausable[tuple[Rows, Array]]:
        """Return where each edge leads, and what became of it."""

    def judge(self, rows: Rows) -> Pausable[Array]:
        """Say whether each state is OPEN, WON or LOST."""

    def possible(self, word: int, samples: Rows) -> Iterable[int]:
        """Guess further values that a piece may take, among which its goal may be."""

    def apart(self, value: int, other: int) -> float:
        """Say how far two values of a piece are from each other, or 0 if that is not known."""

    def distance(self, row: Rows) -> float:
        """Say how far a state is from the goal, in any unit."""


@dataclass
class Progress:
    """What the beams of one process have done. It is process `number` of `count`."""

    memory: float
    number: int = 0
    count: int = 1
    ready: bool = False
    best: Best = field(default_factory=Best)
    # The states along the best plan.
    path: list[State] = field(default_factory=list)
    samples: Iterable[Rows] = ()
    states: int = 0
    unknown_edges: int = 0
    first_unknown: float = inf
    deepest: int = 0
    # No plan has this many actions or fewer, if the space is exact.
    depth: int = 0
    exhausted: bool = False


def ending_of(problem: Problem, state: State) -> int:
    return WON if problem.is_goal(state) else LOST if problem.is_dead(state) else OPEN
