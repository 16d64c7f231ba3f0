"""Small worlds and histories of the tests' own."""

from pathlib import Path

import numpy as np

from arc_games.local import play_actions
from events.actions import parse_action
from events.frames import encode_frames
from events.types import FrameLost, FrameObserved
from events.values import ActionList
from tests.kit.solutions import SOLUTIONS
from worldmodel.contract import DecodedStep

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
MAZE = SOLUTIONS["maze-v1"]

# A dot on row 0. Key 4 moves it right and 3 left; the level ends at x=5.
CORRIDOR = """\
import numpy as np

def ground(grid, level):
    return int(np.flatnonzero(grid[0] == 9)[0])

def step(x, action):
    if action.id == 4:
        return x + 1
    return max(x - 1, 0)

def render(x):
    grid = np.zeros((64, 64), np.int8)
    grid[0, x] = 9
    return grid

def is_goal(x):
    return x == 5
"""


def dot(x):
    grid = np.zeros((64, 64), np.int8)
    grid[0, x] = 9
    return grid


def history(*moves, legal=(3, 4)):
    """Each move is (action, x or a grid or None if lost, level=0, state)."""
    steps = []
    for number, (action, seen, *rest) in enumerate([("0", 0), *moves]):
        level, state = [*rest, *(0, "NOT_FINISHED")[len(rest) :]]
        outcome = {"step": number, "action": action, "level": level, "state": state}
        outcome |= {"legal": legal, "win_levels": 9}
        if seen is None:
            steps.append(FrameLost(**outcome, outcome="unknown"))
        else:
            grid = dot(seen) if isinstance(seen, int) else seen
            steps.append(FrameObserved(**outcome, frames=encode_frames(grid)))
    return steps


def exact_model(game):
    return (ROOT / "tests" / "kit" / "world_models" / f"{game}.py").read_text()


def played(game, actions):
    recorded = ActionList(game_id=game, actions=tuple(map(parse_action, actions)))
    return play_actions(recorded, None)[1]


def decoded(timeline):
    """The steps as a sandbox has them, without their animations."""
    return [
        DecodedStep(s.action, s.grid, s.level, s.state == "GAME_OVER", s.state == "WIN", s.legal)
        for s in timeline
    ]


def all_actions(game_id):
    return [action for level in SOLUTIONS[game_id] for action in level]
