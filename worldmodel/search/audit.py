"""Checks that search takes on trust, made on a sample so that its loop stays bare."""

import time
from collections import deque
from collections.abc import Hashable
from itertools import islice
from typing import Any

import numpy as np

from worldmodel.contract import Action, State, as_action
from worldmodel.digests import NoDigest
from worldmodel.faults import WORLD_MODEL_FILE, ContractError, Json
from worldmodel.keys import state_digest
from worldmodel.search.novelty import parts
from worldmodel.search.problem import Problem, Tree

_OPENING_EDGES, _ACTIONS_PER_STATE = 64, 16
_SAMPLED_STATES, _SAMPLING_SECONDS = 200, 0.5


class Audit:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._start_key = problem.key(problem.start)
        self._timings: list[float] = []

    @property
    def step_microseconds(self) -> float:
        return round(float(np.median(self._timings)) * 1e6, 1) if self._timings else 0.0

    def opening(self) -> None:
        """The first edges. What they raise is left for the search to count."""
        waiting, seen, edges = deque([self._problem.start]), set[Hashable](), 0
        while waiting and edges < _OPENING_EDGES:
            for after in self._expand(waiting.popleft()):
                edges += 1
                if (key := self._problem.key(after)) not in seen:
                    seen.add(key)
                    waiting.append(after)

    def plan(self, tree: Tree) -> tuple[list[Action], State]:
        """The plan, replayed in the form that the game will get, and the state it ends in."""
        assert tree.goal is not None
        state, plan = self._problem.start, []
        for link in tree.path(tree.goal):
            plan.append(as_action(self._problem.action_of(state, link)))
            state = self._step(state, plan[-1])
        if not self._problem.is_goal(state):
            raise self._blame("is not deterministic: the plan found fails when it is replayed")
        return plan, state

    def start_is_intact(self) -> None:
        if self._problem.key(self._problem.start) != self._start_key:
            raise self._blame("changes its argument: the start state was different after search")

    def variety(self, tree: Tree) -> Json:
        """How many values each part of the state took, among states spread over the search."""
        count = min(len(tree.links), _SAMPLED_STATES)
        indexes = np.linspace(0, len(tree.links) - 1, count).astype(int)
        states, built = [], {0: self._problem.start}
        deadline = time.monotonic() + _SAMPLING_SECONDS
        for index in np.random.default_rng(0).permutation(indexes).tolist():
            states.append(tree.rebuild(self._problem, index, built))
            if len(states) <= _OPENING_EDGES // 4:
                self._expand(states[-1])
            if time.monotonic() > deadline:
                break
        return {"varied": _varied(states), "sampled": len(states)}

    def _expand(self, state: State) -> list[State]:
        problem, reached = self._problem, []
        try:
            for action in islice(problem.actions(state), _ACTIONS_PER_STATE):
                after = self._step(state, action)
                if not problem.is_goal(after) and not problem.is_dead(after):
                    reached.append(after)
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
            raise self._blame(f"changes its argument (on action {action}): copy what it changes")
        if key(step(state, action)) != key(after):
            raise self._blame(
                f"is not deterministic: action {action} twice on one state gave two keys"
            )
        return after

    def _blame(self, fault: str) -> ContractError:
        code = getattr(self._problem.step, "__code__", None)
        line = code.co_firstlineno if code and code.co_filename == WORLD_MODEL_FILE else None
        return ContractError(f"step {fault}", line)


def _varied(states: list[State]) -> dict[str, int]:
    values: dict[str, set[Hashable]] = {}
    for state in states:
        named = parts(state) or getattr(state, "__dict__", None) or {"state": state}
        for name, part in islice(named.items(), 24):
            label = f"[{name}]" if isinstance(name, int) else str(name)[:40]
            values.setdefault(label, set()).add(_identity(part))
    return {name: len(found) for name, found in values.items()}


def _identity(value: Any) -> Hashable:
    try:
        return state_digest(value)
    except NoDigest:
        return hash(value) if isinstance(value, Hashable) else id(value)
