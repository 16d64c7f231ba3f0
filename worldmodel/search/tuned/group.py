"""The tuned searches of one process.

What it does next depends only on what it has done, never on the clock or on another process. A
longer search is therefore a shorter one continued, and cannot give a worse plan.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from worldmodel.board.rules import Unknown
from worldmodel.contract import State
from worldmodel.faults import Errors, describe
from worldmodel.search.best import Best, Outcome
from worldmodel.search.problem import Budget, Problem, note
from worldmodel.search.tuned.sampling import require_local_steps, sample, variables_of
from worldmodel.search.tuned.space import (
    FAILED,
    LOST,
    MOVED,
    NOT_KNOWN,
    OPEN,
    STAYED,
    WON,
    Array,
    Full,
    Pausable,
    Rows,
    Space,
    Tally,
    Unfit,
    Untunable,
)

P = dict(first=1000, growth=1.26, variety=(15, 40, 100), share=0.2, near=1, mode=(0,), free=1_500_000)
P.update(eval(os.environ.get("TP", "{}")))
_MOST_REFITS, _CHECKED_STATES = 30, 100
_BYTES_FOR_WIDTH, _BYTES_FOR_STATE = 6000, 60
# A variable that this share of the steps change is in every sub-problem.
_MOVER_SHARE = 0.4


class Tuned:
    """It may be forked once it is `ready`, which means that its code has been compiled."""

    def __init__(self, problem: Problem, distance: Callable[[State], float], memory: float) -> None:
        self._problem, self._distance, self._memory = problem, distance, memory
        self._best, self._errors, self._tally = Best(), Errors(), Tally()
        self._number, self._count, self._room = 0, 1, 1
        self._states: list[State] = []
        self._work = self._everything()
        # The kind of space, and why no other was used.
        self.kind = self.obstacle = ""
        self.ready = False

    def become_one_of(self, number: int, count: int) -> None:
        self._number, self._count = number, count

    def run(self, budget: Budget, lead_alone: bool = False) -> Outcome:
        tally, before, was_ready = self._tally, replace(self._tally), self.ready
        active = True
        while active and self.ready == was_ready and not budget.spent(0):
            active = next(self._work, False) is None
        errors, self._errors = self._errors.reports(), Errors()
        # A short form may take two states for one, so it proves nothing.
        exact = self.kind == "table"
        return Outcome(
            self._best,
            edges=tally.edges - before.edges,
            states=tally.states - before.states,
            unknown_edges=tally.unknown_edges - before.unknown_edges,
            deepest=tally.deepest,
            active=active,
            errors=errors,
            depth=tally.depth * exact,
            exhausted=tally.exhausted and exact,
            first_unknown=tally.first_unknown,
        )

    def _everything(self) -> Pausable[None]:
        self._states = yield from sample(self._problem)
        for kind in ("packed", "table")[self._problem.short_form is None :]:
            try:
                for _ in range(_MOST_REFITS):
                    try:
                        return (yield from self._search(self._space(kind)))
                    except Unfit as unfit:
                        self._room <<= isinstance(unfit, Full)
                raise Untunable("its states keep changing their form")
            except MemoryError:
                raise
            except Exception as error:
                reason = str(error) if isinstance(error, Untunable) else describe(error)["message"]
                self.obstacle = self.obstacle or f"packed failed: {reason}" * (kind == "packed") or reason
                self.kind, self._tally.depth, self._tally.exhausted = "", 0, False

    def _space(self, kind: str) -> Space:
        problem = self._problem
        if problem.is_goal(problem.start):
            raise Untunable("the goal holds at the start")
        if kind == "packed":
            from worldmodel.search.tuned.packed import Packed

            self.kind = kind
            return Packed(problem)
        split = variables_of(self._states, self._room)
        require_local_steps(problem, split, self._states)
        from worldmodel.search.tuned.table import Table

        self.kind = kind
        actions = max(len(tuple(problem.actions(state))) for state in self._states)
        return Table(problem, split, actions, self._distance)

    def _search(self, space: Space) -> Pausable[None]:
        from worldmodel.search.tuned.beam import Beam
        from worldmodel.search.tuned.guide import Guide, along

        def look_into(row: Rows) -> Pausable[None]:
            return self._check(space, [space.unpack(row)])

        def attempt(estimate: Callable[[Rows], Array], width: float, variety: float) -> Pausable[bool]:
            width = int(min(width, self._memory / self._count / _BYTES_FOR_WIDTH))
            w = guide.others.tolist()
            mode = P["mode"][self._turn % len(P["mode"])]
            pairs = [(a, a) for a in w] if mode == 0 else [(a, b) for a in w for b in w if a < b] if mode == 1 else [(a, movers[0]) for a in w] if mode == 2 else [(a, b) for a in w for b in guide._shortfalls]
            beam = Beam(space, estimate, np.array(pairs, int).reshape(-1, 2), width, variety, tally, look_into)
            places = yield from beam.run(rows[0], self._best.length)
            guide.learn(np.concatenate([rows[:1], *beam.samples]))
            if os.environ.get("TV"): print(f"  [{self._number}] {__import__('time').process_time():.1f}s", "guide" if estimate is guide else "along", width, variety, places and len(places), len(guide._tables), tally.deepest, flush=True)
            if places:
                yield from self._take(space, places, "beam" if estimate is guide else "")
            self._whole = not beam.dropped
            return bool(places)

        yield from self._check(space, self._states[:: 1 + len(self._states) // _CHECKED_STATES])
        rows, tally = np.array([space.pack(state) for state in self._states], np.uint16), self._tally
        after, outcomes = yield from space.step(rows)
        changes = (after != rows.repeat(space.actions, axis=0))[outcomes == MOVED].mean(axis=0)
        movers = [word for word in space.variables if changes[word] > _MOVER_SHARE][:2]
        guide, turn, guided = Guide(space, rows, movers), 0, False
        while True:
            self._turn = turn
            most = self._memory / self._count / _BYTES_FOR_STATE
            yield from guide.refine(turn and P["free"] + P["share"] * tally.edges, most)
            variety = P["variety"][(turn // self._count + self._number) % len(P["variety"])]
            yield from attempt(guide, P["first"] * P["growth"] ** turn, variety)
            if self._whole:
                return
            if not self.ready:
                self.ready = True
                yield
            while self._best.plan:
                path = np.array([space.pack(state) for state in self._path()], np.uint16)
                width = P["first"] * P["growth"] ** turn * P["near"]
                estimate, variety = along(path, guide.others, guide if guided else None), 40 if guided else 10
                if not (yield from attempt(estimate, width, variety)):
                    guided = not guided
                    break
            turn = turn + self._count if turn else 1 + self._number

    def _path(self) -> list[State]:
        states = [self._problem.start]
        for action in self._best.plan or ():
            states.append(self._problem.step(states[-1], action))
        return states

    def _take(self, space: Space, places: list[int], method: str) -> Pausable[None]:
        """Play a plan with the plain world model, and hold the space to each of its steps."""
        problem, state, plan = self._problem, self._problem.start, []
        for place in places:
            yield from self._check(space, [state])
            plan.append(problem.action_of(state, place))
            state = problem.step(state, plan[-1])
        if isinstance(state, Unknown) or not problem.is_goal(state):
            raise Untunable("a compiled plan did not reach the goal")
        if method:
            self._best.offer(plan, f"compiled {method}")
        self._best.offer_shortened(plan)

    def _check(self, space: Space, states: Sequence[State]) -> Pausable[None]:
        """Raise Untunable unless every action does in the space what it does in the world model."""
        problem = self._problem
        for state in states:
            row = self._packed(space, state)
            rows, outcomes = yield from space.step(np.array([row], np.uint16))
            endings = yield from space.judge(rows)
            try:
                problem.ends(state)
                offered = tuple(problem.actions(state))
            except Exception as error:
                note(self._errors, error)
                continue
            if len(offered) > space.actions:
                self._states.append(state)
                raise Unfit
            for place, action in enumerate(offered):
                try:
                    after = problem.step(state, action)
                    ending = NOT_KNOWN if isinstance(after, Unknown) else WON if problem.is_goal(after) else LOST if problem.is_dead(after) else OPEN
                except Exception as error:
                    note(self._errors, error)
                    continue
                if ending in (NOT_KNOWN, LOST) and outcomes[place] in (NOT_KNOWN, STAYED):
                    continue
                wanted = row if ending == NOT_KNOWN else self._packed(space, after)
                if FAILED in (outcomes[place], endings[place]):
                    raise Full
                if wanted != rows[place].tolist():
                    raise Untunable(f'"{action}" on {row} gave {rows[place].tolist()}, and step gives {wanted}')
                if ending != endings[place]:
                    raise Untunable(f'it disagrees with is_goal or is_dead after "{action}" on {row}')

    def _packed(self, space: Space, state: State) -> list[int]:
        try:
            return space.pack(state)
        except Unfit:
            self._states.append(state)
            raise
