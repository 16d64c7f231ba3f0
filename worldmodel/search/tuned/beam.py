"""A beam over packed states. It prefers those that seem near the goal, and those that are rare."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from worldmodel.search.tuned import kernels
from worldmodel.search.tuned.space import (
    CHUNK_EDGES,
    FAILED,
    MOVED,
    NOT_KNOWN,
    OPEN,
    WON,
    Array,
    Pausable,
    Rows,
    Space,
)



@dataclass
class Tally:
    edges: int = 0
    states: int = 0
    unknown_edges: int = 0
    deepest: int = 0


@dataclass
class Beam:
    """It expands `width` states at a time, and holds `reserve` times as many back for later.

    With no reserve it goes a layer at a time. A state is rare if a change to the `words` made a
    pair of values that few states of its stage had, and it stays rare until the next such change.
    """

    space: Space
    estimate: Callable[[Rows], Array]
    stage: Callable[[Rows], Array]
    words: Array
    width: int
    reserve: int = 0
    rarity: float = 8
    depth_cost: float = 0
    seed: int = 0
    spread: float = 0
    single: float = 0
    # Nothing is nearer than this, as far as the beam dropped nothing.
    whole_depth: int = 0
    dropped: bool = False
    rare: list[Rows] = field(default_factory=list)

    def run(self, start: Rows, shorter_than: float, most_turns: int, tally: Tally) -> Pausable[list[int] | None]:
        space, seen, chance = self.space, kernels.Seen(), np.random.default_rng(self.seed)
        counts = np.zeros(1 << 22, np.uint8)
        penalties = (self.rarity * np.log2(1 + np.arange(256))).astype(np.float32)
        seen.add(start[None], np.full(1, MOVED, np.uint8))
        # A state's row, the edge that led to it, its depth, its count and its score.
        pool = [start[None], np.full(1, -1), np.zeros(1, np.int16), np.zeros(1, np.uint8), np.zeros(1, np.float32)]
        links, expanded, chunk = list[Array](), 0, max(CHUNK_EDGES // space.actions, 1)
        for _ in range(most_turns):
            found = []
            if len(pool[0]) > self.width:
                kept = min(self.width * (1 + self.reserve), len(pool[0]))
                scores = pool[4]
                if self.spread:
                    stage = self.stage(pool[0]) % 65521
                    by = np.argsort(stage * 1024.0 + scores)
                    rank = np.arange(len(by))
                    rank -= np.maximum.accumulate(rank * np.append(True, np.diff(stage[by]) != 0))
                    scores = scores.copy()
                    scores[by] += self.spread * np.log2(1 + rank / 64)
                order = np.argpartition(scores, [self.width - 1, kept - 1])
                found.append([each.take(order[self.width : kept], axis=0) for each in pool])
                chosen = np.sort(order[: self.width])
                pool, self.dropped = [each.take(chosen, axis=0) for each in pool], True
            if not len(pool[0]):
                return None
            links.append(pool[1].astype(np.int32))
            for first in range(0, len(pool[0]), chunk):
                before, _, depths, rarest, _ = (each[first : first + chunk] for each in pool)
                rows, outcomes = yield from space.step(before)
                new = seen.add(rows, outcomes)
                rows, parents = rows.take(new, axis=0), new // space.actions
                endings = yield from space.judge(rows)
                tally.edges, tally.states = tally.edges + len(outcomes), tally.states + len(new)
                tally.unknown_edges += int(np.count_nonzero(outcomes == NOT_KNOWN))
                if len(failed := np.flatnonzero(outcomes == FAILED)):
                    space.failed(before[failed[0] // space.actions])
                depths, edges = depths.take(parents) + 1, new + (expanded + first) * space.actions
                if len(won := np.flatnonzero(endings == WON)):
                    return _plan(np.concatenate(links), edges[won[depths[won].argmin()]], space.actions)
                rarest = rarest.take(parents)
                before = before.take(parents, axis=0)
                kernels.count_pairs(counts, self.words, rows, before, self.stage(rows), rarest)
                scores = self.estimate(rows) + penalties.take(rarest) + chance.random(len(rows), np.float32)
                if self.depth_cost:
                    scores += depths * np.float32(self.depth_cost)
                each = [rows, edges, depths, rarest, scores]
                if not (good := (endings == OPEN) & (depths + 1 < shorter_than)).all():
                    each = [part[good] for part in each]
                found.append(each)
                self.rare.append(each[0][each[3] == 0][::8])
                tally.deepest = max(tally.deepest, int(depths.max(initial=0)))
                yield
            expanded += len(pool[0])
            self.whole_depth += not self.dropped
            pool = [np.concatenate(parts) for parts in zip(*found, strict=True)]
        self.dropped = True
        return None


def _plan(links: Array, edge: int, actions: int) -> list[int]:
    plan = []
    while edge >= 0:
        plan.append(int(edge % actions))
        edge = links[edge // actions]
    return plan[::-1]
