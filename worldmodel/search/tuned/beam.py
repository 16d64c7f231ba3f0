"""A beam over packed states: breadth-first search in which only some of each layer go on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

import numpy as np

from worldmodel.search.problem import Pausable
from worldmodel.search.tuned import kernels
from worldmodel.search.tuned.space import (
    CHUNK_EDGES,
    FAILED,
    MOVED,
    NOT_KNOWN,
    OPEN,
    WON,
    Array,
    Progress,
    Rows,
    Space,
)

# A beam that drops states may wander for ever, so it ends this long after twice its best depth.
_PATIENCE = 60
_KEPT_FROM_A_LAYER, _EXPECTED_DEPTH = 64, 64


@dataclass
class Beam:
    """Look-alikes would fill a beam that went by the `estimate` alone.

    So a state also has a rank among those with the same values in one of the `pairs` of words.
    Each doubling of its best rank costs it `variety` moves. `look_into` gets a state that FAILED.
    """

    space: Space
    estimate: Callable[[Rows], Array]
    pairs: Array
    width: int
    variety: float
    progress: Progress
    look_into: Callable[[Rows], Pausable[None]]
    dropped: bool = False
    samples: list[Rows] = field(default_factory=list)

    def run(self, start: Rows, shorter_than: float) -> Pausable[list[int] | None]:
        """Return a plan, as the place of each action among those that its state offers."""
        space, progress = self.space, self.progress
        seen = kernels.Seen(_EXPECTED_DEPTH * self.width)
        layer, links, chunk = start[None], list[Array](), max(CHUNK_EDGES // space.actions, 1)
        seen.add(layer, np.full(1, MOVED, np.uint8))
        chance, nearest, last_depth = np.random.default_rng(self.width), inf, inf
        while (depth := len(links) + 1) < min(shorter_than, last_depth if self.dropped else inf):
            found = []
            for first in range(0, len(layer), chunk):
                rows, outcomes = yield from space.step(layer[first : first + chunk])
                new = seen.add(rows, outcomes)
                rows = rows.take(new, axis=0)
                endings = yield from space.judge(rows)
                progress.states += len(new)
                if unknown := int(np.count_nonzero(outcomes == NOT_KNOWN)):
                    progress.unknown_edges += unknown
                    progress.first_unknown = min(progress.first_unknown, depth)
                for edge in np.flatnonzero(outcomes == FAILED)[:1]:
                    yield from self.look_into(layer[first + edge // space.actions])
                for number in np.flatnonzero(endings == FAILED)[:1]:
                    yield from self.look_into(rows[number])
                edges = (new + first * space.actions).astype(np.int32)
                for number in np.flatnonzero(endings == WON)[:1]:
                    return _plan(links, int(edges[number]), space.actions)
                if not (going_on := endings == OPEN).all():
                    rows, edges = rows[going_on], edges[going_on]
                found.append((rows, edges, self.estimate(rows)))
                yield
            layer, edges, estimates = map(np.concatenate, zip(*found, strict=True))
            progress.deepest = max(progress.deepest, depth)
            if not self.dropped:
                progress.depth, progress.exhausted = max(progress.depth, depth), not len(layer)
            if not len(layer):
                break
            if estimates.min() < nearest:
                nearest, last_depth = estimates.min(), 2 * depth + _PATIENCE
            if len(layer) > self.width:
                kept = self._choose(layer, estimates + chance.random(len(layer), np.float32))
                layer, edges, self.dropped = layer.take(kept, axis=0), edges.take(kept), True
            self.samples.append(layer[:: 1 + len(layer) // _KEPT_FROM_A_LAYER].copy())
            links.append(edges)
        return None

    def _choose(self, layer: Rows, scores: Array) -> Array:
        # numpy sorts 16-bit numbers in linear time.
        coarse = (4 * (scores - scores.min())).clip(max=30_000).astype(np.int16)
        counts = np.zeros(1 << min(len(layer).bit_length() + 2, 18), np.int32)
        ranks = np.empty(len(layer), np.float32)
        kernels.rank(counts, self.pairs, layer, np.argsort(coarse, kind="stable"), ranks)
        scores += np.float32(self.variety) * np.log2(8 + ranks)
        return np.flatnonzero(scores <= np.partition(scores, self.width)[self.width])


def _plan(links: list[Array], edge: int, actions: int) -> list[int]:
    plan = [edge % actions]
    for edges in reversed(links):
        edge = int(edges[edge // actions])
        plan.append(edge % actions)
    return plan[::-1]
