"""Timers and displays of keys at the frame's edge, beside a piece that walks along a corridor."""

import numpy as np
import pytest

from arc_agent.text.backtests import backtest
from arc_agent.text.boards import bar_readings
from events.actions import Action
from events.backtests import Backtest
from events.episode import Episode
from tests.worldmodel.test_board import backtested, read
from worldmodel.contract import DecodedStep

ON_BOARD = """USE_BOARD = (4, 0, 0)
def step(b, action): return b.move(b.cell(Action(6, b.x, 32)), MOVES[4]).set(x=b.x + 4)
def ground(b, level): return b.set(x=4)
def render(b): return b.paint(np.s_[:8], -1)
"""
IN_PIXELS = """
def ground(grid, level): return 1
def step(x, action): return x + 1
def render(x):
    grid = np.full((64, 64), -1)
    grid[32:36] = 9 * (np.arange(64) // 4 == x)
    return grid
"""


def walk(count, decorate):
    steps = []
    for number in range(count + 1):
        grid = np.zeros((64, 64), np.int8)
        grid[32:36, 4 * number + 4 : 4 * number + 8] = 9
        decorate(grid, number)
        steps.append(DecodedStep(Action(4 if number else 0), grid, 0))
    return steps


def dial(grid, number):
    grid[1:7, 20:27] = 1 + number % 3


def thick_bar(grid, number):
    grid[2:6, : 64 - 10 * number] = 11


@pytest.mark.parametrize(
    ("source", "timer"), [(ON_BOARD, dial), (IN_PIXELS, dial), (IN_PIXELS, thick_bar)]
)
def test_an_exact_model_need_not_claim_a_timer(source, timer):
    report = Backtest(**backtested(source, walk(6, timer)).report())
    assert report.certified and report.claimed < 0.5 and report.claimed + report.by_timers == 1
    assert "a timer made 5" in backtest(Episode(""), report)


def test_what_changes_away_from_the_edge_is_no_timer():
    def monster(grid, number):
        grid[20:27, 20:27] = 1 + number % 3

    report = backtested(IN_PIXELS, walk(6, monster)).report()
    assert (report["certified"], report["by_timers"]) == (False, 0)


def test_a_model_that_claims_only_the_timer_is_not_certified():
    source = "step = lambda n, a: n + 1\nground = lambda grid, level: 0\n"
    source += "def render(n):\n g = np.full((64, 64), -1)\n g[1, 20] = 1 + n % 3\n return g"
    assert not backtested(source, walk(6, dial)).certified


def keys(held, with_bar=True, slots=False):
    """`held` gives, for each step, the places of the display that show a key."""

    def decorate(grid, number):
        grid[63, : 48 - 2 * number] = 11 * with_bar
        for place in range(4):
            grid[1:3, 9 + 4 * place : 11 + 4 * place] = 12 if str(place) in held[number] else slots

    return walk(len(held) - 1, decorate)


def readings(steps):
    return [bar_readings(read(steps[:count]).bars) for count in range(1, len(steps) + 1)]


def top_letters(steps):
    board = read(steps, (4, 0, 0)).board()
    return [board[x, 0] for x in range(16)]


def test_keys_that_were_collected_one_by_one_are_no_counter():
    steps = keys([*[""] * 4, "0", "01", "0", "01", "012", "0123"])
    assert not any("counter" in told or "display" in told for told in readings(steps))
    assert len(set(top_letters(steps)[2:6])) == 1


@pytest.mark.parametrize("with_bar", [True, False])
def test_slots_that_fill_in_any_order_are_one_display(with_bar):
    steps = keys([*[""] * 5, "0", "02", "02", "02", "02", "023", "23"], with_bar, slots=True)
    told = readings(steps)
    assert "The display at (9,1) has 3 of 4 marks changed." in told[-2]
    assert "has 2 of 4" in told[-1] and not any("lives" in each for each in told)
    assert top_letters(steps) == top_letters(steps[:1])


def test_slots_that_fill_at_uneven_times_are_no_budget_of_actions():
    steps = keys([*[""] * 7, "0", "01", "01", "01", "01", "012"], with_bar=False, slots=True)
    assert readings(steps)[-1] == "The display at (9,1) has 3 of 4 marks changed."


def test_a_row_of_keys_that_grows_stays_one_display():
    steps = keys([*["01"] * 5, "0", "01", "012", "0123", "012"])
    assert "has 1 of 4 marks changed" in readings(steps)[-1]
    assert top_letters(steps) == top_letters(steps[:1])
