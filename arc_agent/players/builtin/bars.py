"""Finds status bars: thin strips that change colour a little further along with each action."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from events.frames import SIDE, Grid

THICKEST = 3
LONGEST_TICK = 8
MARGIN = 5
# The first bar at an edge needs less evidence than any other.
TICKS_AT_EDGE, TICKS_ELSEWHERE = 2, 4


class Track(NamedTuple):
    """Rows `first` to `last` (columns, if upright), where `full` turns into `spent`."""

    upright: bool
    first: int
    last: int
    full: int
    spent: int

    @property
    def at_edge(self) -> bool:
        return self.last < MARGIN or self.first >= SIDE - MARGIN


@dataclass(frozen=True)
class Bar:
    track: Track
    start: int
    stop: int
    drains_backwards: bool

    @property
    def area(self) -> tuple[slice, slice]:
        across, along = slice(self.track.first, self.track.last + 1), slice(self.start, self.stop)
        return (along, across) if self.track.upright else (across, along)

    def cells_left(self, grid: Grid) -> int:
        return int(np.count_nonzero(grid[self.area] == self.track.full))


def without_bars(grid: Grid, bars: tuple[Bar, ...]) -> Grid:
    blanked = grid.copy()
    for bar in bars:
        blanked[bar.area] = bar.track.spent
    return blanked


class BarFinder:
    def __init__(self) -> None:
        self.bars: tuple[Bar, ...] = ()
        self._streaks: dict[Track, tuple[int, int, int]] = {}

    def watch(self, before: Grid, after: Grid, opens_try: bool) -> None:
        if opens_try:
            self._streaks.clear()
        before, after = without_bars(before, self.bars), without_bars(after, self.bars)
        for track, start, stop in [*_ticks(before, after, False), *_ticks(before.T, after.T, True)]:
            last_start, last_stop, count = self._streaks.get(track, (-1, -1, 0))
            # A bar of separate pips leaves a gap between its ticks.
            backwards = 0 <= last_start - stop <= 1
            line = (after.T if track.upright else after)[track.first]
            follows = backwards or 0 <= start - last_stop <= 1
            count = count + 1 if follows and line[last_start] == track.spent else 1
            self._streaks[track] = (start, stop, count)
            if count >= (TICKS_AT_EDGE if track.at_edge and not self.bars else TICKS_ELSEWHERE):
                self.bars += (Bar(track, *_extent(track, line, start), backwards),)


def _ticks(before: Grid, after: Grid, upright: bool) -> Iterator[tuple[Track, int, int]]:
    """Small blocks that changed colour alone in their rows, and are no edge of a moving thing."""
    changed = before != after
    rows = np.flatnonzero(changed.any(axis=1))
    for band in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
        if not 0 < len(band) <= THICKEST:
            continue
        first, last = int(band[0]), int(band[-1])
        columns = np.flatnonzero(changed[first : last + 1].any(axis=0))
        start, stop = int(columns[0]), int(columns[-1]) + 1
        block = np.s_[first : last + 1, start:stop]
        full, spent = int(before[first, start]), int(after[first, start])
        if stop - start > LONGEST_TICK or full == spent:
            continue
        if (before[block] != full).any() or (after[block] != spent).any():
            continue
        track = Track(upright, first, last, full, spent)
        if track.at_edge or not ((before == spent) & (after == full)).any():
            yield track, start, stop


def _extent(track: Track, line: Grid, inside: int) -> tuple[int, int]:
    """An edge's bar takes its whole line, as it may be longer in the next level."""
    if track.at_edge:
        return 0, SIDE
    others = np.flatnonzero((line != track.full) & (line != track.spent))
    start = int(others[others < inside].max(initial=-1)) + 1
    return start, int(others[others > inside].min(initial=SIDE))
