"""Things that turn: reading and setting their facing, and what a turn counts for in a backtest."""

import numpy as np
import pytest

from events.actions import Action
from tests.worldmodel.test_board import backtested, floor_of, read
from worldmodel.board import MOVES
from worldmodel.board.facing import guessed_ways
from worldmodel.contract import DecodedStep
from worldmodel.search.planning import solve
from worldmodel.search.problem import Budget, problem_of

UP, DOWN, LEFT, RIGHT = MOVES.values()
ROBOT = np.array([[9, 8, 9], [9, 9, 9], [9, 9, 9]])
FLOOR = floor_of("4444444", *["4111224"] * 4, "4444444")
# Key 1 walks ahead, 3 turns left and 4 turns right.
MODEL = """
USE_BOARD = {tiles}
def step(board, action):
    at = board.find({letter!r})
    if action.id == 1:
        return board.move(at, board.facing_of(at) * {stride})
    return board.turn_by(at, {{3: -1, 4: 1}}[action.id] * {sense})
"""
# It keeps the way to itself, and so never draws it.
BLIND = """
USE_BOARD = {tiles}
def ground(board, level):
    return board.set(facing=Cell(0, -1), turn=0)
def step(board, action):
    if action.id == 1:
        return board.move(board.find({letter!r}), board.facing * {stride})
    return board.set(facing=board.facing.turned({{3: -1, 4: 1}}[action.id] * {sense}))
"""
STRIPED = np.where((FLOOR == 1) & (np.arange(64) % 5 == 0), np.int8(3), FLOOR)
BOARDS = {"tiles": ((5, 0, 0), 1, FLOOR), "sprites": (1, 5, np.zeros((64, 64), np.int8))}


def driven(keys, floor=FLOOR):
    steps, at, quarters = [], np.array([11, 16]), 0
    for key in [0, *map(int, keys)]:
        at = at + 5 * np.array(UP.turned(quarters)) * (key == 1)
        quarters += {3: -1, 4: 1}.get(key, 0)
        grid = floor.copy()
        grid[at[1] : at[1] + 3, at[0] : at[0] + 3] = np.rot90(ROBOT, -quarters)
        steps.append(DecodedStep(Action(key), grid, 0, legal=(1, 3, 4)))
    return steps


def robot_backtest(model, kind, keys, sense=1, floor=None):
    tiles, stride, plain = BOARDS[kind]
    steps = driven(keys, plain if floor is None else floor)
    board = read(steps[:1], tiles if kind == "tiles" else (1,)).board()
    letter = board[board.cell(Action(6, 12, 17))]
    source = model.format(tiles=tiles, letter=letter, stride=stride, sense=sense)
    return backtested(source, steps)


@pytest.mark.parametrize("kind", BOARDS)
def test_the_right_turns_are_claimed_even_the_first_time(kind):
    report = robot_backtest(MODEL, kind, "14413334").report()
    assert (report["certified"], report["wrong"], report["unclaimed_steps"]) == (True, [], [])
    assert kind == "sprites" or report["claimed"] == 1


def test_turns_are_told_apart_on_a_floor_with_a_pattern():
    right, swapped = (robot_backtest(MODEL, "tiles", "14413", n, STRIPED) for n in (1, -1))
    assert right.certified and right.report()["unclaimed_steps"] == []
    assert swapped.report()["mismatches"][0]["causes"][0].endswith("[2,2] faces right, not left")


def test_a_thing_keeps_its_facing_on_another_floor():
    assert robot_backtest(MODEL, "tiles", "141134441").report()["wrong"] == []


@pytest.mark.parametrize("kind", BOARDS)
def test_swapped_turns_are_a_miss_at_the_first_turn(kind):
    report = robot_backtest(MODEL, kind, "14", sense=-1).report()
    assert report["wrong"] == [2]
    assert "faces right, not left" in report["mismatches"][0]["causes"][0]


@pytest.mark.parametrize("kind", BOARDS)
def test_a_turn_that_is_not_predicted_is_never_claimed(kind):
    report = robot_backtest(BLIND, kind, "14334", sense=-1).report()
    assert (report["wrong"], report["unclaimed_steps"]) == ([], [2, 3, 4, 5])


def test_a_world_model_that_draws_its_own_board_does_not_claim_a_turn_either():
    model = BLIND + "def render(board):\n    return draw(board)"
    assert robot_backtest(model, "sprites", "43").report()["unclaimed_steps"] == [1, 2]


def test_a_facing_goes_with_its_thing_and_is_part_of_the_state():
    board = read(driven(""), (5, 0, 0)).board()
    turned = board.turn_by((2, 3), 1)
    moved = turned.move((2, 3), UP)
    assert (board.facing_of((2, 3)), turned.facing_of((2, 3))) == (UP, RIGHT)
    assert (moved.facing_of((2, 2)), moved.facing_of((2, 3))) == (RIGHT, None)
    assert len({board, turned, turned.turn_to((2, 3), UP), board.turn_by((2, 3), -3)}) == 2
    assert turned.remove((2, 3)) == board.remove((2, 3))
    with pytest.raises(ValueError, match="faces no way"):
        board.turn_by((0, 0), 1)
    with pytest.raises(ValueError, match="values of MOVES"):
        board.turn_to((2, 3), (1, 1))


def test_like_things_that_were_read_facing_different_ways_keep_their_own():
    steps = driven("14")
    grid = steps[-1].grid.copy()
    grid[21:24, 6:9] = ROBOT
    board = read([*steps, DecodedStep(Action(0), grid, 1)], (5, 0, 0)).board()
    moved = board.move(board.all(board[1, 4]), UP)
    assert [moved.facing_of(cell) for cell in moved.all(board[1, 4])] == [UP, RIGHT]


def test_a_search_turns_before_it_walks():
    (rival,) = robot_backtest(
        MODEL + "def is_goal(b): return b[1, 3] == {letter!r}", "tiles", ""
    ).believed()
    problem = problem_of(rival.model, rival.state, driven("")[0])
    assert solve(problem, Budget(float("inf"), 500, float("inf")), "bfs")["plan"] == ["3", "1"]


@pytest.mark.parametrize("quarters", range(4))
def test_the_front_is_where_the_smallest_mark_is(quarters):
    assert guessed_ways(np.rot90(ROBOT, -quarters)) == (UP.turned(quarters),)


def test_a_rod_faces_both_ways_and_a_square_none():
    assert guessed_ways(np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])) == (RIGHT, LEFT)
    assert guessed_ways(np.ones((3, 3))) == ()
