"""Keeps only states that show a fact, or a pair of facts, that no earlier state did.

It gives up shortest plans and completeness, and so gets deep into worlds of many independent parts.
"""

import dataclasses
from collections import deque
from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from worldmodel.contract import State
from worldmodel.keys import state_digest
from worldmodel.search.best_first import best_first, estimate
from worldmodel.search.problem import Budget, Problem, Tree

_MOST_FACTS_FOR_PAIRS = 48


def novelty(problem: Problem, budget: Budget) -> Tree:
    def content(state: State, key: Hashable) -> Any:
        return state if problem.key is state_digest or isinstance(key, int) else key

    start = content(problem.start, problem.key(problem.start))
    numbers: dict[Hashable, int] = {}
    pairs: set[tuple[int, int]] = set()

    def priority(state: State, key: Hashable, depth: int) -> tuple[int, float, int] | None:
        known = len(numbers), len(pairs)
        differences = _differences(content(state, key), start, ())
        facts = sorted(numbers.setdefault(fact, len(numbers)) for fact in differences)
        if len(facts) <= _MOST_FACTS_FOR_PAIRS:
            pairs.update(combinations(facts, 2))
        if (len(numbers), len(pairs)) == known:
            return None
        return 1 if len(numbers) > known[0] else 2, estimate(problem, state), depth

    tree = best_first(problem, budget, priority)
    if tree.goal is None and not tree.stopped:
        tree.stopped = "no novel state is left"
    return tree


def _differences(value: Any, start: Any, path: tuple[Any, ...]) -> Iterator[Hashable]:
    """The facts of a state are where it differs from the start, so a static layout has none."""
    if value is start:
        return
    if isinstance(value, np.ndarray):
        same_shape = isinstance(start, np.ndarray) and start.shape == value.shape
        places = np.flatnonzero(value != start) if same_shape else np.arange(value.size)
        for place, cell in zip(places.tolist(), value.flat[places].tolist(), strict=True):
            yield path, place, cell
    elif isinstance(value, set | frozenset):
        for member in value ^ (start if isinstance(start, set | frozenset) else frozenset()):
            yield path, member
    elif (inside := parts(value)) is not None:
        before = parts(start) or {}
        for name in before.keys() - inside.keys():
            yield (*path, name), "absent"
        for name, part in inside.items():
            yield from _differences(part, before.get(name), (*path, name))
    elif isinstance(start, np.ndarray) or value != start:
        yield path, value if isinstance(value, Hashable) else repr(value)


def parts(value: Any) -> dict[Any, Any] | None:
    """A container's items, by name or index."""
    if isinstance(value, dict):
        return value
    if isinstance(value, tuple | list | deque | bytes | bytearray):
        return dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None
