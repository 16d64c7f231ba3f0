"""The order in which beams are tried: ever wider, with other settings, and near the best plan.

It depends only on what has been done so far, never on the clock or on another process. A longer
search is therefore a shorter one continued, and cannot give a worse plan.
"""

from collections.abc import Callable
from itertools import combinations, count, product

import numpy as np

from worldmodel.contract import State
from worldmodel.faults import Errors
from worldmodel.search.problem import Pausable, Problem
from worldmodel.search.tuned.beam import Beam
from worldmodel.search.tuned.checking import Checker
from worldmodel.search.tuned.guide import Guide, along
from worldmodel.search.tuned.space import MOVED, Array, Progress, Rows, Space

_SCOUT_WIDTH, _FIRST_WIDTH, _VARIETIES = 200, 1500, (15, 40, 100)
# How fast beams widen, and the share of the edges that sub-problems of three variables may take.
# Some levels yield to many narrow beams and others to large tables, so processes take one each.
_ALONE, _IN_A_TEAM = (1.25, 0.25), ((1.15, 0.0), (1.4, 0.5))
_FREE_STATES = 500_000
_BYTES_FOR_WIDTH, _BYTES_FOR_EDGE, _WIDEST = 1200, 20, 2**30
_CHECKED_STATES, _MOST_PAIRS = 100, 64
# A variable that this share of the steps change is in every sub-problem.
_MOVER_SHARE, _MOST_MOVERS = 0.4, 2


class Attempts:
    def __init__(
        self,
        problem: Problem,
        space: Space,
        samples: list[State],
        progress: Progress,
        errors: Errors,
    ) -> None:
        self._space, self._samples, self._progress = space, samples, progress
        self._checker = Checker(problem, space, samples, errors)

    def run(self) -> Pausable[None]:
        """It ends when a beam has been wide enough to drop nothing."""
        space, progress = self._space, self._progress
        for state in self._samples[:: 1 + len(self._samples) // _CHECKED_STATES]:
            yield from self._checker.state(state)
        rows = np.array([space.pack(state) for state in self._samples], np.uint16)
        after, outcomes = yield from space.step(rows)
        changed = (after != rows.repeat(space.actions, axis=0))[outcomes == MOVED]
        movers = [w for w in space.variables if changed[:, w].sum() > _MOVER_SHARE * len(changed)]
        guide = self._guide = Guide(space, rows, movers[:_MOST_MOVERS])
        # A narrow beam with no guidance meets most states that do not fit, before any work is lost.
        yield from self._attempt(guide, _SCOUT_WIDTH, 1, 0)
        for turn in count():
            growth, share = _IN_A_TEAM[progress.number % 2] if progress.count > 1 else _ALONE
            allowance = turn and _FREE_STATES + share * space.edges / space.actions
            yield from guide.refine(allowance, progress.memory / _BYTES_FOR_EDGE / space.actions)
            # A layer's candidates are held all at once, and so are the digests of all layers.
            room = progress.memory / space.actions / (_BYTES_FOR_WIDTH + 6 * rows.shape[1])
            width = min(_FIRST_WIDTH * growth ** min(turn, 99), room, _WIDEST / space.actions)
            setting = turn + 2 * progress.number
            if (yield from self._attempt(guide, width, _VARIETIES[setting % 3], setting)):
                return
            progress.ready = True
            yield
            length = 0
            while progress.path and length != (length := len(progress.path)):
                path = np.array([space.pack(state) for state in progress.path], np.uint16)
                near = along(path, guide.others, guide if turn % 2 else None)
                yield from self._attempt(near, width, _VARIETIES[turn % 2], turn // 2)

    def _attempt(
        self, estimate: Callable[[Rows], Array], width: float, variety: float, setting: int
    ) -> Pausable[bool]:
        """Run one beam, and return whether it dropped nothing."""
        space, guide, progress = self._space, self._guide, self._progress
        words = guide.others.tolist()
        alone, with_goals = zip(words, words, strict=True), list(product(words, guide.goals))
        pairs = list((alone, with_goals, combinations(words, 2), with_goals)[setting % 4])
        if not 0 < len(pairs) <= _MOST_PAIRS:
            pairs = [(word, word) for word in words or guide.movers]
        beam = Beam(
            space, estimate, np.array(pairs), int(width), variety, progress, self._look_into
        )
        places = yield from beam.run(guide.samples[0], progress.best.length)
        guide.learn(beam.samples)
        progress.samples = guide.samples
        if places:
            plan, progress.path = yield from self._checker.plan(places)
            if estimate is guide:
                progress.best.offer(plan, "compiled beam")
            progress.best.offer_shortened(plan)
        return not beam.dropped

    def _look_into(self, row: Rows) -> Pausable[None]:
        return self._checker.state(self._space.unpack(row))
