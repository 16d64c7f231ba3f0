"""From the whole history to one theory, or to none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from arc_agent.players.builtin.bars import Bar, without_bars
from arc_agent.players.builtin.history import History, Transition
from arc_agent.players.builtin.theory.clicking import learn_clicking
from arc_agent.players.builtin.theory.facts import Budget, Change, Theory, Unexplained
from arc_agent.players.builtin.theory.goals import Moment, choose_goal, mutable_kinds
from arc_agent.players.builtin.theory.lattice import Board, Kind, Lattice, likely_lattices, movers
from arc_agent.players.builtin.theory.walking import learn_walking
from events.actions import CLICK_ID, RESET_ID

LATTICES_TRIED = 4
# A picture that needs more kinds than this is not made of tiles.
MOST_KINDS = 40


class Inducer:
    def __init__(self, history: History) -> None:
        self._history = history
        self._lattices: dict[tuple[Bar, ...], list[Lattice]] = {}

    def induce(self, legal: Sequence[int]) -> Theory | None:
        if self._history.has_gap:
            return None
        budget = _budget(self._history)
        for lattice in self._likely_lattices():
            with suppress(Unexplained):
                changes = list(self._changes(lattice, budget))
                for avatar in _possible_avatars(lattice, changes):
                    with suppress(Unexplained):
                        return self._theory(lattice, avatar, legal, changes, budget)
        return None

    def _likely_lattices(self) -> list[Lattice]:
        bars = self._history.bars
        if bars not in self._lattices:
            for seen in self._history.transitions:
                before, after = without_bars(seen.before, bars), without_bars(seen.after, bars)
                if not np.array_equal(before, after):
                    lattices = likely_lattices(before, seen.action, after)
                    self._lattices[bars] = lattices[:LATTICES_TRIED]
                    break
        return self._lattices.get(bars, [])

    def _board(self, lattice: Lattice, grid: np.ndarray) -> Board:
        return lattice.cut(without_bars(grid, self._history.bars))

    def _changes(self, lattice: Lattice, budget: Budget | None) -> Iterator[Change]:
        board: Board = ()
        kinds: set[Kind] = set()
        for seen in self._history.transitions:
            before = self._board(lattice, seen.before) if seen.opens_try else board
            board = self._board(lattice, seen.after)
            kinds.update(before, () if seen.died else board)
            if len(kinds) > MOST_KINDS:
                raise Unexplained
            left = budget.bar.cells_left(seen.before) - budget.burn if budget else 1
            if seen.died and left <= 0:
                continue
            x, y = seen.action.x, seen.action.y
            yield Change(
                level=seen.level,
                before=before,
                action_id=seen.action.id,
                clicked=None if x is None or y is None else lattice.place_at(x, y),
                after=board,
                cleared=seen.cleared,
                killed=seen.died,
                refilled=budget is not None and budget.bar.cells_left(seen.after) > left,
                opens_try=seen.opens_try,
            )

    def _theory(
        self,
        lattice: Lattice,
        avatar: Kind | None,
        legal: Sequence[int],
        changes: list[Change],
        budget: Budget | None,
    ) -> Theory:
        assert self._history.grid is not None
        keys = [key for key in legal if key not in (RESET_ID, CLICK_ID)]
        walking, underfoot = learn_walking(lattice, avatar, keys, changes)
        clicking = learn_clicking(lattice, changes)
        board = self._board(lattice, self._history.grid)
        boards = [each for change in changes for each in (change.before, change.after)]
        kinds = list(dict.fromkeys(kind for each in [*boards, board] for kind in each))
        moments = []
        for change, under in zip(changes, underfoot, strict=True):
            standing_on = under or walking.starts_on.get(change.level, walking.floor)
            present = frozenset(filter(None, {*change.after, standing_on} - {avatar}))
            if not change.killed:
                moments.append(Moment(present, standing_on, change.cleared))
        scenery = [kind for kind in kinds if kind != avatar]
        goal = choose_goal(moments, scenery, board, mutable_kinds(walking, clicking))
        bars = self._history.bars
        return Theory(lattice, kinds, CLICK_ID in legal, walking, clicking, goal, budget, bars)


def _possible_avatars(lattice: Lattice, changes: Sequence[Change]) -> Sequence[Kind | None]:
    for change in changes:
        if change.action_id != CLICK_ID and change.before != change.after:
            return movers(lattice, change.before, change.after)
    return [None]


def _budget(history: History) -> Budget | None:
    """The first bar that every action shortens by the same amount, unless it refills it."""
    ordinary = [seen for seen in history.transitions if not seen.cleared and not seen.died]
    for bar in history.bars:
        burns = Counter(burnt for seen in ordinary if (burnt := _burnt(bar, seen)) >= 0)
        if len(burns) == 1 and 0 not in burns:
            return Budget(bar, next(iter(burns)))
    return None


def _burnt(bar: Bar, seen: Transition) -> int:
    return bar.cells_left(seen.before) - bar.cells_left(seen.after)
