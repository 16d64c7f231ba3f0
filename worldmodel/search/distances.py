"""How far a condition is from holding. The answer is 0 exactly when it holds, and else at least 1.

`goal_distance` rewrites a goal into calls of these functions.
"""

import operator
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set, Sized
from contextlib import suppress
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from worldmodel.board import Board

_MOST_COMPARED = 64
_LONGEST_POSITION = 3
_ORDERS = {"Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt, "GtE": operator.ge}
_NUMBERS = (int, float, np.number, Real)


def compare(relation: str, left: Any, right: Any) -> float:
    """`relation` is the name of a comparison in Python's syntax tree."""
    if relation == "Eq":
        return 0.0 if left == right else 1 + gap(left, right)
    if relation == "In":
        return 0.0 if left in right else 1 + _nearest(left, right)
    if relation == "NotIn" and isinstance(right, Board):
        return float(len(right.all(left)))
    if relation == "NotIn":
        return float(left in right and (right.count(left) if hasattr(right, "count") else 1))
    if relation == "NotEq":
        return 0.0 if left != right else 1.0
    if _ORDERS[relation](left, right):
        return 0.0
    if isinstance(left, Set) and isinstance(right, Set):
        return 1 + (_missing(left, right) if relation[0] == "L" else _missing(right, left))
    return 1 + gap(left, right)


def gap(left: Any, right: Any) -> float:
    """Measure how different two values are. Short tuples of numbers count as positions."""
    if isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS):
        return abs(float(left) - float(right))
    if type(left) is tuple and type(right) is tuple and len(left) == len(right) == 2:
        return gap(left[0], right[0]) + gap(left[1], right[1])
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        return float(np.count_nonzero(left != right)) if np.shape(left) == np.shape(right) else 1.0
    if isinstance(left, Set) and isinstance(right, Set):
        return max(_missing(left, right), _missing(right, left))
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return sum(_item_gap(left.get(name), right.get(name)) for name in {**left, **right})
    if isinstance(left, Sequence) and isinstance(right, Sequence):
        position = isinstance(left, tuple) and len(left) <= _LONGEST_POSITION
        return sum(map(gap if position else _item_gap, left, right)) + abs(len(left) - len(right))
    return float(left != right)


def falsity(value: Any) -> float:
    """Measure how far a value is from being false: empty, or zero."""
    if not value:
        return 0.0
    if isinstance(value, Sized):
        return float(len(value))
    return max(abs(float(value)), 1.0) if isinstance(value, int | float | np.number) else 1.0


def every(*conditions: Callable[[], float]) -> float:
    return sum(map(_guarded, conditions))


def either(*conditions: Callable[[], float]) -> float:
    return min(map(_guarded, conditions))


def cells(array: Any, wanted: bool) -> float:
    """Count the cells of an array whose truth is not the wanted one."""
    true = int(np.count_nonzero(array))
    return float(np.size(array) - true if wanted else true)


def _guarded(condition: Callable[[], float]) -> float:
    # An earlier condition, which no longer cuts this one short, may have protected it.
    try:
        return condition()
    except Exception:
        return 1.0


def _item_gap(left: Any, right: Any) -> float:
    """Numbers in a row are more often colours than amounts, so they only match or differ."""
    if isinstance(left, tuple | list | np.ndarray | str) and type(left) is type(right):
        return gap(left, right) if not isinstance(left, str) or len(left) > 1 else left != right
    return float(left != right)


def _missing(wanted: Set[Any], present: Set[Any]) -> float:
    if len(wanted) == len(present):
        # A piece that has only to be moved is as far away as any one of its cells.
        with suppress(TypeError, ValueError):
            (x, y), (u, v) = min(wanted), min(present)
            if all((a + u - x, b + v - y) in present for a, b in wanted):
                return float(len(wanted) * (abs(u - x) + abs(v - y)))
    spare = present - wanted
    return sum(1 + _nearest(member, spare) for member in wanted - present)


def _nearest(value: Any, candidates: Iterable[Any]) -> float:
    if not isinstance(value, tuple) or not isinstance(candidates, Collection):
        return 0.0
    near = list(islice(candidates, _MOST_COMPARED))
    try:
        x, y = value
        return float(min([abs(x - u) + abs(y - v) for u, v in near], default=0))
    except (TypeError, ValueError):
        return min((gap(value, other) for other in near), default=0.0)
