import random

import numpy as np
import pytest

from worldmodel.faults import WORLD_MODEL_FILE, compile_source
from worldmodel.search.goal_distance import GoalDistance

# Each is the body of is_goal(a, b), where both are pairs of small numbers.
GOALS = [
    "return a == b",
    "return a == (1, 1) and not b[0] < 2",
    "return a[0] > 1 or b in [(0, 0), (2, 2)]",
    "return 0 < a[0] <= b[0]",
    "return all(x == y for x, y in zip(a, b))",
    "return not any(x in b for x in a)",
    "return set(a) <= set(b)",
    "return {a}.issubset([b, (0, 0)]) or set(a).isdisjoint(b)",
    "return np.array_equal(a, b)",
    "return (np.array(a) > np.array(b)).all()",
    "return not [x for x in a if x]",
    "return a[0] == 1 if b[0] else a[1] == 2",
    "return a[0] != 0 and b[0] / a[0] == 1",
    "return matches(a, b) and matches(a, other=(1, 1))",
    "for x, y in zip(a, b):\n        if x != y: return False\n    return True",
    "if a == b: return True\n    if a[0]: return False\n    return b[0] == 2",
    "n = a[0]\n    while True:\n        if n > 3: return False\n        if n == b[0]: return True"
    "\n        n += 1",
]


def goal(body):
    source = (
        f"def matches(one, other): return one == other\ndef is_goal(s):\n    a, b = s\n    {body}"
    )
    names = {"np": np}
    exec(compile_source(source, WORLD_MODEL_FILE), names)
    return names["is_goal"]


@pytest.mark.parametrize("body", GOALS)
def test_the_distance_is_zero_exactly_at_a_goal(body):
    is_goal, chance = goal(body), random.Random(0)
    distance = GoalDistance(is_goal)
    states = [[tuple(chance.choices(range(3), k=2)) for _ in "ab"] for _ in range(300)]
    assert {bool(is_goal(state)) for state in states} == {True, False}
    assert all((distance(state) == 0) == bool(is_goal(state)) for state in states)


@pytest.mark.parametrize(
    "body",
    [
        "return a == b",
        "return a in {b, (50, 50)}",
        "return matches(a, b)",
        "return all(x == y for x, y in zip(a, b))",
        "for x, y in zip(a, b):\n        if x != y: return False\n    return True",
    ],
)
def test_the_distance_falls_on_the_way_to_the_goal(body):
    distance = GoalDistance(goal(body))
    way = [distance((place, (2, 2))) for place in [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2)]]
    assert way == sorted(set(way), reverse=True)


def test_the_conditions_that_fail_are_told_with_their_values():
    distance = GoalDistance(goal("return a == (1, 1) and b[0] == 0 and b[1] > 4"))
    assert distance.unmet([(1, 2), (0, 3)]) == [
        "`a == (1, 1)` fails: (1, 2) against (1, 1)",
        "`b[1] > 4` fails: 3 against 4",
    ]


def test_a_goal_whose_code_cannot_be_read_is_one_away():
    assert [GoalDistance((3).__eq__)(number) for number in (0, 2, 3)] == [1, 1, 0]
