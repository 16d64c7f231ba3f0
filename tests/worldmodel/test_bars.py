import math

import numpy as np
import pytest

from events.actions import Action
from tests.kit.worlds import MAZE, decoded, played
from worldmodel.board.bars import Bars
from worldmodel.contract import DecodedStep


def frame(step, spent, lives=3):
    grid = np.zeros((64, 64), np.int8)
    grid[63], grid[30, 20 + step % 2] = 11, 9
    grid[63, 64 - spent :] = 3
    for life in range(lives):
        grid[1:3, 2 + 3 * life : 4 + 3 * life] = 8
    return grid


def seen(grids, actions=None):
    """The bars after each grid, with whether they had predicted it."""
    bars = Bars()
    for number, grid in enumerate(grids):
        action = Action(actions[number] if actions else 4 if number else 0)
        predicted = bars.predict(action.id)
        bars.see(DecodedStep(action, grid, 0))
        yield bars, bars.mask.any() and (predicted == grid)[bars.mask].all()


@pytest.mark.parametrize("budget", [32, 50, 64, 100, 150])
@pytest.mark.parametrize("rounded", [math.floor, math.ceil, round])
@pytest.mark.parametrize("upright", [False, True])
def test_a_bar_is_fitted_at_any_rate_and_rounding(budget, rounded, upright):
    grids = [frame(n, rounded(64 * n / budget)) for n in range(30)]
    bars, exact = zip(*seen(grid.T if upright else grid for grid in grids), strict=True)
    assert sum(exact[11:]) >= 18
    assert abs(bars[-1].actions_left - (budget - 29)) <= budget / 30


def test_a_refill_gives_the_actions_back_and_keeps_the_rate():
    spent = [*range(0, 40, 2), 0, 2, 4]
    bars, exact = zip(*seen(frame(n, units) for n, units in enumerate(spent)), strict=True)
    assert exact[-3:] == (False, True, True) and bars[-1].actions_left == 30


def test_an_action_that_costs_nothing_is_learned():
    actions = [0, *map(int, "454445544545444554444544")]
    spent = np.cumsum([action == 4 for action in actions])
    bars, exact = zip(*seen(map(frame, range(25), spent), actions), strict=True)
    assert all(exact[11:]) and bars[-1].actions_left == 64 - 16


def test_a_pip_that_goes_when_the_bar_refills_is_a_life():
    grids = [frame(n, 8 * n) for n in range(8)] + [frame(0, 0, lives=2)]
    bars, _ = list(seen(grids))[-1]
    assert [(bar.follows, bar.box, bar.spent) for bar in bars.found] == [
        ("actions", (0, 63, 64, 1), 0),
        ("lives", (2, 1, 8, 2), 1),
    ]


def test_a_bundled_games_fuel_is_found_and_a_game_without_a_bar_has_none():
    maze, push = Bars(), Bars()
    for step in decoded(played("maze", MAZE[0][:12])):
        maze.see(step)
    for step in decoded(played("push", "11333224441")):
        push.see(step)
    assert (maze.actions_left, push.found) == (40 - 12, [])


def test_no_count_of_actions_is_given_on_a_new_level_until_its_own_ticks_show_it():
    bars, _ = list(seen(frame(n, 2 * n) for n in range(12)))[-1]
    told = []
    for n in range(12):
        bars.see(DecodedStep(Action(4), frame(n, 64 * n // 90), 1))
        told.append(bars.actions_left)
    assert told[0] is None and told[-1]
    assert all(left is None or 0.75 < left / (90 - n) < 1.33 for n, left in enumerate(told))
