"""Search takes its actions and its RESET from the world's description."""

from dataclasses import replace

import numpy as np
import pytest

from events.actions import Action
from events.frames import encode_frames
from events.types import FrameObserved
from events.worlds import Symbol, World

# The sixth action takes no position, and the ninth and tenth do.
WORLD = World(
    actions=(*"abcdefgh", "lift", "drop"),
    positional=("lift", "drop"),
    symbols=(Symbol("."), Symbol("o")),
)
GRID = np.zeros((3, 100), np.int16)
GRID[2, 90] = 1
START = "def ground(grid, level): return 0\ndef render(n): return np.full((3, 100), -1)\n"


def steps(*actions):
    shown = {"level": 0, "state": "NOT_FINISHED", "legal": WORLD.ids, "win_levels": 1}
    return [
        FrameObserved(step=number, action=action, frames=encode_frames(GRID), **shown)
        for number, action in enumerate([Action(0), *actions])
    ]


def test_every_action_is_tried_and_those_with_positions_are_aimed_at_objects(search):
    source = START + (
        "ORDER = [Action(6), Action(10, 90, 2), Action(8), Action(9, 90, 2)]\n"
        "def step(n, action): return n + (action == ORDER[n])\n"
        "def is_goal(n): return n == 4"
    )
    found = search(steps(), source, WORLD)
    assert [WORLD.written(action) for action in found.plan] == ["f", "drop:90,2", "h", "lift:90,2"]


@pytest.mark.parametrize(("reset", "length"), [("none", None), ("level", 1)])
def test_a_way_out_by_reset_is_offered_only_where_there_is_one(search, reset, length):
    source = START + "def step(n, action): return n or action.id\ndef is_goal(n): return n == 2"
    found = search(steps(Action(1)), source, replace(WORLD, reset=reset))
    assert (found.outcome, found.after_reset) == ("exhausted", length)
    assert found.probe.question == "It is not known yet what action b does."


def test_rivals_that_draw_grids_of_different_shapes_disagree(search):
    source = START + (
        'UNKNOWNS = {"GROWTH": [0, 1]}\n'
        "def step(n, action): return GROWTH if action.id == 8 else n\n"
        "def render(n): return np.full((3 + n, 100), -1)"
    )
    found = search(steps(), source, WORLD, operation="experiment")
    assert found.plan == (Action(8),)
    assert found.rivals[1].predicts == "a grid of 4 rows and 100 columns"
