"""A lost life, and a bar that runs out, in a corridor with a trap at its left end."""

from collections import deque

import numpy as np
import pytest

from events.actions import Action
from worldmodel.backtest import Backtester, thread
from worldmodel.board.bars import Bars
from worldmodel.contract import DecodedStep
from worldmodel.loading import Program
from worldmodel.predictions import LIFE_LOST

ON_BOARD = """USE_BOARD = (4, 0, 0)
def step(b, action): return b.move(b.find("C"), MOVES[action.id])
"""
IN_PIXELS = """import numpy as np
def ground(grid, level): return int(np.argwhere(grid == 9)[0][1]) // 4
def step(x, action): return x + (1 if action.id == 4 else -1)
def render(x):
    grid = np.full((64, 64), -1)
    grid[32:36] = 9 * (np.arange(64) // 4 == x)
    return grid
def is_dead(x): return x == 2
"""


def frame(x, spent, lives):
    grid = np.zeros((64, 64), np.int8)
    grid[32:36, 4 * x : 4 * x + 4], grid[63, : 48 - 4 * spent] = 9, 11
    for life in range(lives):
        grid[63, 50 + 3 * life : 52 + 3 * life] = 8
    return grid


def played(keys, start=4, lives=3):
    x, spent, steps = start, 0, [DecodedStep(Action(0), frame(start, 0, lives), 0)]
    for key in map(int, keys):
        x, spent = x + (1 if key == 4 else -1), spent + 1
        if x == 2 or spent == 12:
            x, spent, lives = start, spent % 12, lives - 1
        steps.append(DecodedStep(Action(key), frame(x, spent, lives), 0, dead=not lives))
    return steps


def backtested(source, steps):
    backtester = Backtester(Program(source))
    for step in steps:
        backtester.advance(step)
    return backtester


@pytest.mark.parametrize(
    ("steps", "lost"),
    [
        (played("4333433333"), [4, 8]),
        (played("34", start=3), [1]),
        (played("44443434343443"), [12]),
        (played("434343"), []),
    ],
)
def test_a_life_is_lost_where_a_pip_goes_and_the_level_begins_again(steps, lost):
    bars = Bars()
    assert [n for n, step in enumerate(steps) if bars.see(step) or bars.life_lost] == lost


def test_a_pip_that_goes_while_play_goes_on_is_no_life():
    bars = Bars()
    for n in range(7):
        bars.see(DecodedStep(Action(4 if n else 0), frame(4 + n, n, 3 - (n > 4)), 0))
        assert not bars.life_lost


@pytest.mark.parametrize("source", [IN_PIXELS, ON_BOARD + 'def is_dead(b): return b[2, 8] == "C"'])
def test_is_dead_may_stand_for_a_lost_life_and_the_state_is_read_again(source):
    steps = played("433344")
    backtester = backtested(source, steps)
    model, state = deque(thread(backtester.program, backtester.survivors[0], steps))[-1]
    assert backtester.certified and model.predict(state)[32, 24] == 9


def test_a_lost_life_that_was_not_foreseen_is_one_miss_that_names_it():
    report = backtested(ON_BOARD, played("433344")).report()
    assert (report["wrong"], report["mismatches"][0]["causes"]) == ([4], [LIFE_LOST])


@pytest.mark.parametrize("lives", [1, 3])
def test_running_out_of_actions_is_not_held_against_rules_on_the_board(lives):
    assert backtested(ON_BOARD, played("444434343434", lives=lives)).certified
