"""Checks what search takes on trust. It does so on a sample, so that the search loop stays bare."""

import time
from collections import deque
from collections.abc import Hashable, Iterable
from itertools import islice
from statistics import median
from typing import Any

from events.actions import Action
from worldmodel.board.rules import UNKNOWN, Unknown
from worldmodel.contract import State, as_action
from worldmodel.faults import WORLD_MODEL_FILE, ContractError
from worldmodel.keys import StateKey, needs_key
from worldmodel.parts import named_parts
from worldmodel.search.problem import Problem

_OPENING_EDGES, _ACTIONS_PER_STATE = 64, 16
# A `step` that is slower than this is not run twice on each action of a plan.
_QUICK_STEP_SECONDS = 0.005


class Audit:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._default_key = problem.key if isinstance(problem.key, StateKey) else None
        self._start_key = problem.key(problem.start)
        self._timings: list[float] = []

    @property
    def step_seconds(self) -> float:
        return median(self._timings[:_OPENING_EDGES]) if self._timings else 0.0

    def opening(self, deadline: float) -> None:
        """Check the first edges. What they raise is left for the search to count."""
        shared = self._shared_objects()
        waiting, seen, edges = deque([self._problem.start]), set[Hashable](), 0
        while waiting and edges < _OPENING_EDGES and time.monotonic() < deadline:
            for after in self.expand(waiting.popleft(), deadline):
                edges += 1
                if (key := self._problem.key(after)) not in seen:
                    seen.add(key)
                    waiting.append(after)
        if not shared.items() <= self._shared_objects().items():
            raise self._blame("changes its argument: copy the objects that it changes")

    def plan(self, found: Iterable[Any]) -> tuple[list[Action], State]:
        """Replay a plan in the form that the game will get. Return that, and the final state."""
        state = self._problem.start
        plan = [as_action(action, self._problem.world) for action in found]
        step = self._step if self.step_seconds < _QUICK_STEP_SECONDS else self._problem.step
        for action in plan:
            if isinstance(state := step(state, action), Unknown):
                break
        if isinstance(state, Unknown) or not self._problem.is_goal(state):
            raise self._blame("is not deterministic: the plan found fails when it is replayed")
        return plan, state

    def start_is_intact(self) -> None:
        if self._problem.key(self._problem.start) != self._start_key:
            raise self._blame("changes its argument: the start state was different after search")

    def expand(self, state: State, deadline: float) -> list[State]:
        """Check some edges from a state, and return where they lead."""
        problem, reached = self._problem, []
        try:
            for action in islice(problem.actions(state), _ACTIONS_PER_STATE):
                after = self._step(state, action)
                if not problem.ends(after):
                    reached.append(after)
                if time.monotonic() >= deadline:
                    break
        except ContractError:
            raise
        except Exception:
            pass
        return reached

    def _step(self, state: State, action: Action) -> State:
        key, step = self._problem.key, self._problem.step
        before, began = key(state), time.perf_counter()
        after = step(state, action)
        self._timings.append(time.perf_counter() - began)
        if key(state) != before:
            raise self._blame(
                f'changes its argument (on the action "{action}"): copy what it changes'
            )
        twice = after, step(state, action)
        first, second = (UNKNOWN if isinstance(each, Unknown) else key(each) for each in twice)
        if first != second:
            if self._default_key and self._default_key.opaque:
                raise ContractError(needs_key(self._default_key.opaque))
            raise self._blame(f'is not deterministic: "{action}" twice on one state gave two keys')
        return after

    def _shared_objects(self) -> dict[tuple[int, Any], Hashable]:
        """Freeze what the default key does not look into. Dicts and None may be caches."""
        freeze = StateKey(self._problem.start)
        return {
            (id(shared), name): freeze(value)
            for shared in (self._default_key.shared if self._default_key else ())
            for name, value in named_parts(shared).items()
            if value is not None and not isinstance(value, dict)
        }

    def _blame(self, fault: str) -> ContractError:
        code = getattr(self._problem.step, "__code__", None)
        line = code.co_firstlineno if code and code.co_filename == WORLD_MODEL_FILE else None
        return ContractError(f"step {fault}", line)
