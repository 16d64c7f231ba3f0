"""Subgoals, held pieces and a plan to go on from, in a real sandbox."""

from collections import namedtuple
from copy import deepcopy

import numpy as np
import pytest

from arc_agent.text import searches
from tests.kit.worlds import history
from tests.worldmodel.text_worlds import WORLD, timeline
from worldmodel.faults import ContractError
from worldmodel.sandbox.held import holding

# Keys 1 to 3 each advance one piece, and 4 advances the first two together.
PIECES = """\
from collections import namedtuple
S = namedtuple("S", "level pieces")
def ground(grid, level): return S(level, (0, 0, 0))
def step(s, action):
    moved = {1: [0], 2: [1], 3: [2], 4: [0, 1]}[action.id]
    return s._replace(pieces=tuple(min(p + (n in moved), 5) for n, p in enumerate(s.pieces)))
def render(s): return np.full((64, 64), -1)
def is_goal(s): return s.pieces[0] == 3 and s.pieces[1] >= 2
def is_dead(s): return s.pieces[2] == 4 or s.pieces == (0, 1, 0)
"""
START = history(legal=(1, 2, 3, 4))
PUSH = """\
USE_BOARD = True
def step(b, action):
    if not (way := MOVES.get(action.id)):
        return b
    at = b.find("@")
    if b[at + way] == "$" and b[at + way * 2] != "#":
        b = b.move(at + way, way)
    return b if b[at + way] in "#$" else b.move(at, way)
def is_goal(b): return b[5, 1] == "@"
"""
ROOM = timeline("########/#@$....#/#.?....#/#......#/########")


def written(plan):
    return "".join(map(str, plan))


def test_subgoals_are_reached_in_order_and_the_joined_plan_claims_no_proof(search):
    found = search(START, PIECES, subgoals=("state.pieces[2] == 2", "state.pieces[0] == 1", "True"))
    assert written(found.plan) == "33144" and (found.subgoals, found.subgoals_reached) == (3, 3)
    assert (found.shortest, found.shortest_if, found.lower_bound) == (False, "", 0)
    assert "not known to be shortest" in searches.search(found) and not found.improving


def test_a_subgoal_is_not_met_in_death_and_may_be_the_goal_itself(search):
    found = search(START, PIECES, subgoals=("state.pieces[1] == 1", "is_goal(state)"))
    assert written(found.plan) == "414"


def test_a_leg_that_fails_is_named_with_the_plan_so_far(search):
    failed = search(START, PIECES, subgoals=("state.pieces[2] == 2", "state.pieces[2] == 1"))
    text = searches.search(failed)
    assert (failed.outcome, failed.plan, written(failed.partial_plan)) == ("exhausted", (), "33")
    assert "Plan reaches subgoal 1 in 2 actions: 3*2\nLeg 2 of 3, to subgoal 2, failed." in text


def test_the_legs_share_one_budget(search):
    endless = PIECES.replace(", 5)", ", 10**6)")
    goals = "state.pieces[2] == 1", "state.pieces[2] == 0"
    failed = search(START, endless, subgoals=goals, max_edges=600)
    assert (failed.stopped, failed.subgoals_reached, failed.can_go_on) == ("edges", 1, True)
    assert 500 < failed.edges < 700


def test_held_parts_stay_and_an_exhausted_search_says_nothing_of_the_game(search):
    found = search(START, PIECES, goal="sum(state.pieces) == 2", movable=("pieces[0]",))
    assert written(found.plan) == "11" and not found.shortest
    failed = search(START, PIECES, movable=("[1][0]", "state.pieces[2]"))
    text = searches.search(failed)
    assert (failed.outcome, failed.lower_bound, failed.after_reset) == ("exhausted", 0, None)
    assert "proves nothing about the whole game" in text and "no reachable state" not in text


def test_a_plan_goes_on_from_another_which_may_move_anything(search):
    found = search(START, PIECES, after=("3", "4", "4"), movable=("pieces[0]",))
    assert written(found.plan) == "3441" and not found.shortest


def test_on_a_board_a_held_letter_may_be_covered_but_not_pushed(search):
    assert len(search(ROOM, PUSH, WORLD, movable=("@$",)).plan) == 4
    around = search(ROOM, PUSH, WORLD, movable=("@",))
    assert len(around.plan) == 6 and WORLD.written(around.plan[0]) == "south"
    assert "the board has no 'Z'" in search(ROOM, PUSH, WORLD, movable=("Z",)).errors[0].message


@pytest.mark.parametrize(
    ("steering", "message"),
    [
        ({"movable": ("pieces[7]",)}, "no part of the state. There are pieces[0], pieces[1]"),
        ({"movable": ("level",)}, "no first move is left, unless pieces is named too"),
        ({"after": ("2",)}, "move 1 of that plan is fatal"),
        ({"after": ("4", "4", "4")}, "move 3 of that plan clears the level"),
        ({"after": ("1",), "goal": "state.pieces[0]"}, "holds already, at the end of that plan"),
    ],
)
def test_steering_that_cannot_work_is_refused(search, steering, message):
    assert message in search(START, PIECES, **steering).errors[0].message


class Piece:
    def __init__(self, x):
        self.x = x


def test_parts_are_compared_by_value_whatever_they_are():
    start = {"grid": np.zeros(3), "things": [Piece(0), Piece(0)], "n": namedtuple("N", "a b")(0, 0)}
    moved, after = holding(["things[0].x", "['n'].a"], start), deepcopy(start)
    after["things"][0].x, after["n"] = 1, start["n"]._replace(a=1)
    assert moved(start, after) == ""
    assert moved(start, after | {"grid": np.ones(3)}) == "['grid']"
    assert moved(start, after | {"things": [Piece(0), Piece(1)]}) == "['things'][1]"
    assert moved(start, after | {"things": [Piece(0)]}) == "['things'][1]"
    for name in ("grid[0]", "things[", "."):
        with pytest.raises(ContractError, match="no part of the state"):
            holding([name], start)


@pytest.mark.slow
def test_a_repeated_call_goes_on_with_the_leg_that_failed(sandboxed):
    model, goals = sandboxed(PIECES, START), ("state.pieces[2] == 1", "state.pieces[1] == 5")
    first = model.search(subgoals=goals, max_edges=12, method="bfs")
    second = model.search(subgoals=goals, max_edges=1000, method="bfs", resume=True)
    assert (first.outcome, first.subgoals_reached, first.can_go_on) == ("budget", 1, True)
    assert second.continued and written(second.plan).startswith("3") and second.edges > first.edges


@pytest.mark.slow
def test_a_script_steers_its_search(sandboxed):
    printout = sandboxed(PIECES, START).python(
        "print(search(subgoals=[lambda s: s.pieces[2] == 1], after=[4]))\n"
        "print(search(subgoals=[lambda s: s.pieces[2] == 1], movable=['pieces[2]']))"
    )
    assert printout.output.startswith("['4', '3', '1', '4']\n")
    assert printout.output.endswith("it reached 1 of 1 subgoals, by ['3']\nNone\n")
