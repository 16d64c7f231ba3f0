"""Guidance that is learned from the levels already won.

It looks for amounts in the state that moved only one way on the road to every win, such as the
number of keys left or of doors opened, and takes such a move for progress on the present level.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import chain, pairwise
from time import monotonic
from typing import Any, cast

import numpy as np

from events.actions import RESET_ID
from worldmodel.backtest import thread
from worldmodel.board.rules import Unknown
from worldmodel.contract import DecodedStep, State
from worldmodel.loading import Program
from worldmodel.parts import part_readers, read_parts
from worldmodel.rivals import Rival

# The name of a part, and what is measured: its value, its length, or the count of one item.
Amount = tuple[Any, str, Any]
_SHORTEST_ROW = 9
# An amount that moves on more steps than this is a clock or a position, and no sign of progress.
_MOST_STEPS_MOVING = 0.4


def winning_runs(
    program: Program, rival: Rival, history: Sequence[DecodedStep], deadline: float
) -> Iterator[list[State]]:
    """Yield the states of each attempt that cleared a level, from its start to its goal."""
    run: list[State] = []
    before = None
    for step, (model, state) in zip(history, thread(program, rival, history), strict=True):
        if monotonic() > deadline:
            return
        if before and step.level > before[0] and run:
            end = before[1].step(run[-1], step.action)
            yield run if isinstance(end, Unknown) else [*run, end]
        if state is None or step.action.id == RESET_ID or (before and step.level > before[0]):
            run = []
        if state is not None:
            run.append(state)
        before = step.level, model


class ProgressMeasure:
    """Call it with a state. The answer is lower the more progress the state shows."""

    def __init__(self, runs: Iterable[Sequence[State]]) -> None:
        directions: dict[Amount, set[float]] = {}
        readers: dict[Any, Callable[[State], Any]] = {}
        for run in runs:
            readers |= part_readers(run[0])
            amounts = [_amounts(read_parts(readers, state)) for state in run]
            for amount in dict.fromkeys(name for found in amounts for name in found):
                values = [found.get(amount, 0) for found in amounts]
                moves = [after - before for before, after in pairwise(values) if after != before]
                steady = len(moves) <= max(_MOST_STEPS_MOVING * (len(run) - 1), 1)
                directions.setdefault(amount, set()).update(move * steady for move in moves)
        # Each weight makes the smallest move that was seen count as one.
        self._weights = {
            amount: -1 / min(moves, key=abs)
            for amount, moves in directions.items()
            if moves and (min(moves) > 0 or max(moves) < 0)
        }
        self._readers = {name: readers[name] for name, _, _ in self._weights}

    def __bool__(self) -> bool:
        return bool(self._weights)

    def __call__(self, state: State) -> float:
        amounts = _amounts(read_parts(self._readers, state))
        return sum(weight * amounts.get(amount, 0) for amount, weight in self._weights.items())


def _amounts(parts: dict[Any, Any]) -> dict[Amount, float]:
    found: dict[Amount, float] = {}
    for name, part in parts.items():
        if isinstance(part, int | float | np.number | np.bool_):
            found[name, "value", None] = float(part)
        elif isinstance(part, np.ndarray) and part.dtype.kind in "biu":
            values, counts = np.unique(part, return_counts=True)
            for value, count in zip(values.tolist(), counts.tolist(), strict=True):
                found[name, "count", value] = count
        elif isinstance(part, Sized) and not isinstance(part, np.ndarray):
            found[name, "length", None] = len(part)
            for item, count in _items(part).items():
                found[name, "count", item] = count
    return found


def _items(part: Any) -> Counter[Any]:
    """Count the tiles of a board that is kept as a long row, as rows, or as a dict by place."""
    if isinstance(part, dict):
        part = list(part.values())
    elif not isinstance(part, tuple | list | bytes | str):
        return Counter()
    elif part and all(isinstance(row, tuple | list | bytes | str) and len(row) > 3 for row in part):
        part = list(chain.from_iterable(cast(Any, part)))
    elif len(part) < _SHORTEST_ROW:
        return Counter()
    return Counter(item for item in part if isinstance(item, int | str | None))
