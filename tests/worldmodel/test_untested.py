"""A plan is warned of only where it relies on a rule that history never tested."""

import pytest

from events.actions import Action
from tests.kit.worlds import decoded, history
from worldmodel.backtest import Backtester
from worldmodel.loading import Program
from worldmodel.search.untested import first_untested

WALK = "def ground(grid, level): return 0\ndef step(x, action):\n{}\n    return x + 1\n"


def untested(source):
    """History takes two steps from 0, and the plan takes four more."""
    program = Program(source)
    steps = decoded(history(("4", 1), ("4", 2)))
    return first_untested(program, Backtester(program).survivors[0], steps, [Action(4)] * 4)


@pytest.mark.parametrize(
    "source",
    [
        WALK.format("    pass") + "def is_goal(x): return x > 3 and x > 5",
        WALK.format("    all(x > n for n in (3, 4))"),
        WALK.format("    for _ in range(x // 3): pass"),
        WALK.format("    n = x\n    while n > 0:\n        n -= 1"),
    ],
)
def test_nearing_the_goal_or_going_round_a_loop_again_is_no_untested_rule(source):
    assert untested(source) is None


@pytest.mark.parametrize("rule", ["if x == 4: x += 1", "x > 0 and x % 4 == 0 and abs(x)"])
def test_a_condition_with_a_new_outcome_is_untested(rule):
    found = untested(WALK.format(f"    {rule}"))
    assert (found["step"], found["line"]) == (3, 3)
