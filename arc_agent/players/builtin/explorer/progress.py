"""Guesses at the goal: states near a measure's record are promising, until that stops paying."""

import numpy as np

from arc_agent.players.builtin.explorer.measures import (
    COUNTS,
    MEASURES,
    OWN_DISTANCES,
    SPREADS,
    Measures,
)
from arc_agent.players.builtin.explorer.table import Floats, Ids

LEAST_PROMISE = 0.1
# Tries near a record after which a quarter of the hope in its measure is left.
PATIENCE = 8.0
# Like things belong together in many puzzles.
LIKENESS_TRUST = 2.0
WINNER_TRUST = 8.0
MEASURES_FOLLOWED = 16


class Progress:
    """A prospect is the measures of a state, seen or expected. Trust outlasts the level."""

    def __init__(self) -> None:
        self._trust = np.ones(MEASURES)
        self._trust[[*OWN_DISTANCES, *SPREADS, COUNTS[-1]]] = LIKENESS_TRUST
        self.open_level()

    def open_level(self) -> None:
        self._prospects = np.zeros((MEASURES, 256), np.float32)
        self._count = 0
        self._last_changes: dict[int, Measures] = {}
        self._steady_changes: dict[int, Measures] = {}
        self._records = np.full(MEASURES, np.inf, np.float32)
        self._effort = np.zeros(MEASURES)
        self._strides, self._stride_counts = np.zeros(MEASURES), np.zeros(MEASURES)

    def clear_level(self, final: Measures) -> None:
        """Trusts the measures that were at their record as the level fell, by how far they came."""
        first = self._prospects[:, 0]
        reached = np.where(np.isfinite(final), final, self._records)
        won = np.isfinite(first) & (first > 0) & (reached <= self._records)
        credit = np.zeros(MEASURES)
        credit[won] = (1 - reached[won] / first[won]).clip(0)
        # The next level may bring more colours to gather.
        credit[SPREADS[-1]] = credit[SPREADS].max()
        self._trust += WINNER_TRUST * credit

    def prospect(self, measures: Measures) -> int:
        if self._count == self._prospects.shape[1]:
            self._prospects = np.pad(self._prospects, ((0, 0), (0, self._count)))
        self._prospects[:, self._count] = measures
        self._count += 1
        return self._count - 1

    def note_change(self, feature: int, source: int, target: int) -> None:
        before, after = self._prospects[:, source], self._prospects[:, target]
        both = np.isfinite(before) & np.isfinite(after)
        change = np.subtract(after, before, where=both, out=np.zeros_like(after))
        last = self._last_changes.get(feature, change)
        self._last_changes[feature] = change
        self._steady_changes[feature] = np.where(change * last > 0, change, 0)

    def after_repeating(self, feature: int, prospect: int) -> int:
        """The prospect if an action changes the measures as it did the last two times."""
        if feature not in self._steady_changes:
            return prospect
        return self.prospect(self._prospects[:, prospect] + self._steady_changes[feature])

    def reach(self, prospect: int, parent: int | None) -> None:
        """A new state was seen. A record that it breaks renews the hope in that measure."""
        measures = self._prospects[:, prospect]
        self._effort[measures < self._records] /= 2
        self._records = np.minimum(self._records, measures)
        if parent is not None:
            earlier = self._prospects[:, parent]
            moved = np.isfinite(measures) & np.isfinite(earlier) & (measures != earlier)
            self._strides[moved] += np.abs(measures[moved] - earlier[moved])
            self._stride_counts[moved] += 1

    def spend(self, prospect: int) -> None:
        """A try wears down each measure, by as much as the measure spoke for it."""
        live = np.flatnonzero(self._stride_counts)
        gaps = self._gaps(live, slice(prospect, prospect + 1))[:, 0]
        self._effort[live] += np.exp(-gaps.clip(0))

    def promise(self) -> Floats:
        """For each prospect, the hope in the measure that speaks best for it."""
        live = np.flatnonzero(self._stride_counts)
        if not len(live):
            return np.ones(self._count)
        trust = self._trust[live]
        log_hope = np.log(trust / (1 + self._effort[live] / (PATIENCE * np.sqrt(trust))) ** 2)
        best = np.argsort(-log_hope, kind="stable")[:MEASURES_FOLLOWED]
        # However worn they all are, the best of them is still followed.
        log_hope = (log_hope[best] - min(log_hope.max(), 0)).astype(np.float32)
        gaps = self._gaps(live[best], slice(self._count))
        promise: Floats = LEAST_PROMISE + np.exp((log_hope[:, None] - gaps).max(axis=0))
        return promise

    def _gaps(self, which: Ids, prospects: slice) -> Measures:
        """How far prospects are above the records, in each measure's usual strides."""
        stride = (self._strides[which] / self._stride_counts[which]).astype(np.float32)
        above = self._prospects[which, prospects] - self._records[which, None]
        gaps: Measures = np.maximum(above / stride[:, None], -1)
        return gaps
