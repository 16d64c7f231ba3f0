import re

import pytest

from tests.kit.worlds import history

MODEL = """
import time
import numpy as np
def step(state, action):
    {delay}
    return np.roll(state, 1, axis=1)
"""


@pytest.mark.parametrize(
    ("delay", "checked"),
    [("while state[0][2] == 9: pass", "2"), ("time.sleep(0.2)", "[1-5]")],
    ids=["one step hangs", "every step is slow"],
)
def test_a_backtest_out_of_time_says_how_far_it_got_and_what_to_raise(sandboxed, delay, checked):
    steps = history(*(("4", x) for x in range(1, 9)))
    report = sandboxed(MODEL.format(delay=delay), steps, seconds=0.5, python_seconds=0.5).backtest()
    message = report.errors[0].message
    assert not report.certified
    assert re.search(rf"time limit.*checked ({checked}) of 8 steps, and \1 of those were", message)
    assert "[sandbox]" in message and "--seconds" in message
