"""Status bars, and frames that are lost or make no sense."""

from itertools import pairwise

import numpy as np
import pytest

from arc_agent.players.builtin.bars import BarFinder
from arc_agent.players.builtin.strategy import Builtin
from events.actions import RESET, Action, parse_action
from events.episode import Episode
from events.frames import encode_frames
from events.types import FrameLost, FrameObserved


def bars_in(draw):
    grids = [np.zeros((64, 64), np.int8) for _ in range(8)]
    for time, grid in enumerate(grids):
        draw(grid, time)
    finder = BarFinder()
    for before, after in pairwise(grids):
        finder.watch(before, after, opens_try=False)
    return grids[-1], finder.bars


@pytest.mark.parametrize(
    "cells",
    [
        lambda time: np.s_[63, : 40 - time],
        lambda time: np.s_[10 + time : 50, 0],
        lambda time: np.s_[30, 10 : 50 - time],
    ],
    ids=["bottom", "upright", "inside"],
)
def test_a_shrinking_strip_is_a_bar(cells):
    def draw(grid, time):
        grid[cells(time)] = 11
        grid[40:43, 20 + time : 23 + time] = 9

    grid, (bar,) = bars_in(draw)
    assert bar.cells_left(grid) == 33


@pytest.mark.parametrize("row", [0, 30])
def test_a_piece_that_slides_along_a_line_is_no_bar(row):
    def draw(grid, time):
        grid[row : row + 2, 10 + time : 16 + time] = 9

    assert bars_in(draw)[1] == ()


@pytest.mark.parametrize("legal", [(1, 2, 3, 4), (6,), (5, 6, 7)])
@pytest.mark.parametrize("colours", [1, 16], ids=["blank", "noise"])
def test_it_finds_a_legal_action_whatever_it_is_shown(legal, colours):
    dice, builtin = np.random.default_rng(0), Builtin()
    episode, action = Episode("game@1"), RESET
    for step in range(16):
        outcome = {"step": step, "action": action, "level": step // 7, "legal": legal}
        outcome |= {"state": "NOT_FINISHED", "win_levels": 9}
        frames = encode_frames(np.kron(dice.integers(colours, size=(16, 16)), np.ones((4, 4))))
        lost = FrameLost(outcome="unknown", **outcome)
        episode.timeline.append(lost if step in (3, 7) else FrameObserved(frames=frames, **outcome))
        (written,) = builtin.deliberate(episode).arguments["actions"]
        action = parse_action(written)
        assert action.id in legal or (action == Action(0) and not episode.reset_would_wipe)
