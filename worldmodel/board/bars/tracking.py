"""Follows a game's bars from step to step."""

from collections.abc import Iterable

import numpy as np

from events.actions import RESET_ID
from events.worlds import ARC, World
from worldmodel.board.bars.bar import Bar, Follows
from worldmodel.board.bars.finding import Mask, pip_rows, solid_bars
from worldmodel.board.bars.rates import Rate
from worldmodel.contract import DecodedStep, Grid

_UNREADABLE_STEPS = 3
# What ARC calls its undo, which sets a level back at no cost.
_UNDO = "ACTION7"
_ACTIONS_REFITTED = 64
# A longer row of pips is more likely to count actions.
_MOST_LIVES = 5


class Bars:
    """A fold of the history. `found` holds the present level's bars, and `mask` their cells.

    `life_lost` says that the last step took a pip and began the level again, with the game going
    on. `ran_out` says that it was the last action that a bar allowed. Only drawn frames have bars.
    """

    def __init__(self, world: World = ARC) -> None:
        self._world = world
        self.found: list[Bar] = []
        self.mask: Mask = np.zeros((1, 1), dtype=bool)
        self.life_lost = self.ran_out = False
        self._first: Grid = np.zeros((1, 1), np.int8)
        self._before: Grid = self._first
        self._level = -1
        # The attempt's steps so far, for a bar that is recognised only after some of them.
        self._actions: list[tuple[int, bool]] = []
        self._ticked_at: dict[Bar, list[int]] = {}
        self._last_rate: Rate | None = None

    @property
    def limit(self) -> Bar | None:
        """The bar that will run out first, among those whose fit has settled."""
        limits = [bar for bar in self.found if bar.actions_left is not None and bar.settled]
        return min(limits, key=lambda bar: bar.actions_left or 0, default=None)

    @property
    def actions_left(self) -> int | None:
        return limit.actions_left if (limit := self.limit) else None

    def predict(self, action_id: int) -> Grid:
        """The bars after an action, in a grid that is -1 elsewhere."""
        grid = np.full_like(self._before, -1)
        for bar in self.found:
            grid[bar.ys, bar.xs] = bar.predict(action_id)
        return grid

    def see(self, step: DecodedStep) -> None:
        self.life_lost = self.ran_out = False
        if (grid := step.grid) is None:
            return
        if grid.shape != self.mask.shape:
            self.found, self.mask, self._level = [], np.zeros(grid.shape, dtype=bool), -1
        if not self._world.pixels:
            self._before = grid
            return
        found = list(self.found)
        if step.level != self._level or step.action.id == RESET_ID:
            self._start(grid, step.level)
        else:
            self._follow(grid, step)
        self._before = grid
        if found != self.found:
            self.mask = self._mask(self.found)

    def _start(self, grid: Grid, level: int) -> None:
        new_level = level != self._level
        if self._level >= 0:
            changed = (grid != self._before) & ~self.mask
            self._add(pip_rows(self._before, grid, changed, "level" if new_level else "lives"))
        self._last_rate = next((b.rate for b in self.found if b.rate and b.ticks), self._last_rate)
        self.found = [bar for bar in self.found if bar.restart(grid)]
        for bar in self.found:
            if new_level and bar.rate:
                bar.rate = Rate(len(bar), bar.rate)
        self._first, self._level, self._actions, self._ticked_at = grid, level, [], {}

    def _follow(self, grid: Grid, step: DecodedStep) -> None:
        changed = grid != self._before
        idle = not (changed & ~self.mask).any()
        refills, spent = sum(bar.refills for bar in self.found), {b: b.spent for b in self.found}
        self.ran_out = any(bar.nearly_spent for bar in self.found)
        for bar in self.found:
            if self._is_erratic(bar, grid):
                bar.follows, bar.rate = "events", None
            bar.see(grid, step.action.id, idle)
        self.found = [bar for bar in self.found if _holds_up(bar)]
        for bar in self.found:
            changed[bar.ys, bar.xs] &= bar.unreadable > 0
        refilled = sum(bar.refills for bar in self.found) > refills
        if changed.any():
            has_budget = any(bar.rate and bar.trusted for bar in self.found)
            follows: Follows = "events" if step.dead or refilled or has_budget else "actions"
            new = self._add(solid_bars(self._first, self._before, grid, changed, has_budget))
            rows = pip_rows(self._before, grid, changed & ~self._mask(new), follows)
            # A row that was put together during play has no known length.
            new += self._add(row for row in rows if (self._first[row.ys, row.xs] == row.full).all())
            self._add(self._grown(grid, changed))
            idle = not (changed & ~self._mask(new)).any()
            for bar in new:
                if len(bar) <= _MOST_LIVES and self._is_set_back(step, grid):
                    bar.follows = "lives"
                self._fit(bar)
                bar.see(grid, step.action.id, idle)
        self._actions.append((step.action.id, idle))
        fallen = [bar for bar in self.found if bar.spent > spent.get(bar, 0)]
        self._ticked_at |= {
            bar: [*self._ticked_at.get(bar, [0]), len(self._actions)]
            for bar in fallen
            if len(bar) <= _MOST_LIVES
        }
        fallen = [bar for bar in fallen if bar.follows in ("lives", "events")]
        if fallen and (step.dead or refilled or self._is_set_back(step, grid)):
            self.life_lost = not step.dead
            for bar in fallen:
                bar.follows = "lives"

    def _is_erratic(self, bar: Bar, grid: Grid) -> bool:
        """Whether a few pips change out of order, or too unevenly to count actions."""
        if bar.follows != "actions" or len(bar) > _MOST_LIVES or bar.trusted:
            return False
        if (spent := bar.read(grid)) is None or spent == bar.spent:
            return spent is None
        gaps = np.diff([*self._ticked_at.get(bar, [0]), len(self._actions) + 1])
        return spent < bar.spent or gaps.max() > 2 * gaps.min()

    def _grown(self, grid: Grid, changed: Mask) -> list[Bar]:
        """The rows of `events` that have just got one more pip."""
        displays = self._mask([bar for bar in self.found if bar.follows == "events"])
        if not displays.any():
            return []
        rows = pip_rows(grid, self._before, changed, "events")
        return [row for row in rows if displays[row.ys, row.xs].any()]

    def _is_set_back(self, step: DecodedStep, grid: Grid) -> bool:
        """Whether the frame is again the attempt's first, or much nearer to it than it was."""
        board = ~self._mask(self.found)
        was, now = (np.count_nonzero((g != self._first) & board) for g in (self._before, grid))
        return self._world.name_of(step.action.id) != _UNDO and bool(now * 3 <= was)

    def _fit(self, bar: Bar) -> None:
        if bar.follows == "actions":
            bar.rate = Rate(len(bar), self._last_rate)
            if not bar.read(self._before):
                for action_id, idle in self._actions[-_ACTIONS_REFITTED:]:
                    bar.rate.see(action_id, idle, 0)

    def _add(self, bars: Iterable[Bar]) -> list[Bar]:
        """A new bar replaces those that it overlaps."""
        new = list(bars)
        for bar in new:
            cells = self._mask([bar])
            self.found = [old for old in self.found if not cells[old.ys, old.xs].any()] + [bar]
        return new

    def _mask(self, bars: list[Bar]) -> Mask:
        mask = np.zeros_like(self.mask)
        for bar in bars:
            mask[bar.ys, bar.xs] = True
        return mask


def _holds_up(bar: Bar) -> bool:
    if bar.trusted:
        return bar.unreadable < _UNREADABLE_STEPS
    return not bar.unreadable and not bar.refills
