"""Where things are in a long history, so that a look-up need not read it again."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from events.folds.timeline import grid_at
from events.frames import Grid
from events.types import FrameObserved, Step

# Frames of one scene differ in a few symbols, or in a small share of a large grid.
_FEW, _SHARE = 4, 0.05
# A row remembers the last scenes that had it, and those that most rows point to are compared.
_SCENES_OF_A_ROW, _SCENES_COMPARED = 4, 4


def look_alike(one: Grid, other: Grid) -> bool:
    most = max(_FEW, _SHARE * one.size)
    return one.shape == other.shape and int(np.count_nonzero(one != other)) <= most


@dataclass
class Scene:
    """Frames that look alike, such as those of one room. `first` and `last` are steps."""

    number: int
    first: int
    last: int
    visits: int = 0
    symbols: set[int] = field(default_factory=set)


class HistoryIndex:
    """A cache. `arrivals` gives the scene that a step changed to, and the lists hold steps.

    A symbol's `sightings` are the steps that changed how many there are, or came to a scene that
    has one. `messages` are the steps that changed the message, and `rewards` those that gave one.
    """

    def __init__(self) -> None:
        self.scenes: list[Scene] = []
        self.arrivals: dict[int, Scene] = {}
        self.sightings: dict[int, list[int]] = defaultdict(list)
        self.messages: list[int] = []
        self.rewards: list[int] = []
        self.total_reward = 0.0
        self._read = 0
        self._message: str | None = None
        self._counts: dict[int, int] = {}
        self._present: tuple[Scene, Grid] | None = None
        self._with_row: dict[int, list[int]] = {}

    def of(self, timeline: Sequence[Step]) -> Self:
        """Read the steps that are new."""
        for number in range(self._read, len(timeline)):
            if isinstance(step := timeline[number], FrameObserved):
                self._see(timeline, number, step)
            self._read = number + 1
        return self

    def _see(self, timeline: Sequence[Step], number: int, step: FrameObserved) -> None:
        grid = step.grid
        if self._present and look_alike(self._present[1], grid):
            scene = self._present[0]
        else:
            scene = self.arrivals[number] = self._arrive(timeline, number, grid)
            scene.visits += 1
        scene.last, self._present = number, (scene, grid)
        counts = {k: n for k, n in enumerate(np.bincount(grid.ravel()).tolist()) if n}
        for symbol in counts.keys() | self._counts.keys():
            if number in self.arrivals or counts.get(symbol) != self._counts.get(symbol):
                self.sightings[symbol].append(number)
        scene.symbols.update(counts)
        if step.message != self._message:
            self.messages.append(number)
        if step.reward:
            self.rewards.append(number)
            self.total_reward += step.reward
        self._counts, self._message = counts, step.message

    def _arrive(self, timeline: Sequence[Step], number: int, grid: Grid) -> Scene:
        if self._present:
            self._remember(*self._present)
        votes = Counter(index for row in _rows(grid) for index in self._with_row.get(row, ()))
        for index, _ in votes.most_common(_SCENES_COMPARED):
            known = self.scenes[index]
            if any(look_alike(grid_at(timeline, n), grid) for n in (known.last, known.first)):
                return known
        self.scenes.append(scene := Scene(len(self.scenes) + 1, number, number))
        self._remember(scene, grid)
        return scene

    def _remember(self, scene: Scene, grid: Grid) -> None:
        for row in _rows(grid):
            if scene.number - 1 not in (known := self._with_row.get(row, [])):
                self._with_row[row] = [*known, scene.number - 1][-_SCENES_OF_A_ROW:]


def _rows(grid: Grid) -> list[int]:
    """Hashes of each row, and of the whole, which finds a frame whose rows are all common."""
    rows = [hash((y, row.tobytes())) for y, row in enumerate(grid)]
    return [*rows, *[hash(tuple(rows))] * len(rows)]
