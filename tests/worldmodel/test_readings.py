"""Frames that are easily misread: new looks, marks on a floor, and pictures that are no board."""

import numpy as np
import pytest

from arc_agent.text import boards
from events.actions import Action
from tests.worldmodel.test_board import CROSS, backtested, floor_of, read
from worldmodel.board.drawing import draw
from worldmodel.contract import DecodedStep

FLOOR = floor_of("444444444", *["411111114"] * 3, "444444444")
TILES = (5, 0, 0)
DOT, BLOCK = np.array([[14]]), np.full((3, 3), 8)


def frame(key, *things, floor=FLOOR):
    """Each thing is a picture with its column and row. Later ones are drawn over earlier ones."""
    grid = floor.copy()
    for picture, column, row in things:
        y, x = (5 * at + 2 - len(picture) // 2 for at in (row, column))
        grid[y : y + len(picture), x : x + len(picture)][picture >= 0] = picture[picture >= 0]
    return DecodedStep(Action(key), grid, 0)


def walker(steps, cell, rule="b.move(b.find(HERO), MOVES[action.id])"):
    letter = read(steps[:1], TILES).board()[cell]
    return f"USE_BOARD = {TILES}\nHERO = {letter!r}\ndef step(b, action): return {rule}"


@pytest.mark.parametrize("start", [1, 2])
@pytest.mark.parametrize("piece", [CROSS, BLOCK, np.full((5, 5), 8)])
def test_a_small_mark_that_is_drawn_over_a_piece_does_not_hide_it(piece, start):
    steps = [frame(4 * (x > start), (piece, x, 2), (DOT, 3, 2)) for x in range(start, 6)]
    first, on_mark = read(steps[:1], TILES).board(), read(steps[: 4 - start], TILES).board()
    assert (on_mark[3, 2], on_mark.under((3, 2))) == (first[start, 2], first[3, 2])
    assert backtested(walker(steps, (start, 2)), steps).certified


def test_a_piece_that_was_seen_both_under_and_over_a_mark_is_drawn_as_neither():
    mark = np.full((5, 5), -1)
    mark[0, 2] = mark[2, 2] = 14
    steps = [frame(4 * (x > 1), (BLOCK, x, 2), (mark, 3, 2)) for x in range(1, 5)]
    steps.append(frame(3, (mark, 3, 2), (BLOCK, 3, 2)))
    (rival,) = backtested(walker(steps, (1, 2)), steps).believed()
    assert draw(rival.state)[12, 16:18].tolist() == [8, -1]


def test_another_thing_on_a_new_floor_is_not_learned_as_the_predicted_things_look():
    floor = floor_of("444444444", "411111114", "411121114", "411111114", "444444444")
    steps = [frame(4 * (x > 1), (BLOCK, x, 1), (CROSS, x, 2), floor=floor) for x in range(1, 4)]
    # The block takes the cross's place on the new floor, and the cross is gone.
    steps.append(frame(4, (BLOCK, 4, 1), (BLOCK, 4, 2), floor=floor))
    block = read(steps[:1], TILES).board()[1, 1]
    rule = f"b.move(b.all(HERO + {block!r}), MOVES[action.id])"
    assert backtested(walker(steps, (1, 2), rule), steps).report()["wrong"] == [3]


def test_a_look_that_was_learned_for_a_models_own_letter_changes_no_later_board():
    steps = [frame(0, (CROSS, 1, 2)), frame(5, (CROSS, 1, 2))]
    steps += [frame(0, (CROSS, 1, 2), (BLOCK, 5, 2))]
    # E is the world model's own letter at first, and the block's from the last frame on.
    source = walker(steps, (1, 2), "b.put(Cell(3, 2), 'E')")
    (rival,) = backtested(source, steps).believed()
    assert repr(rival.state) == repr(read(steps, TILES).board())


def graph(seed):
    """Nodes at any place, joined by slanting lines."""
    random, grid = np.random.default_rng(seed), np.zeros((64, 64), np.int8)
    nodes = random.integers(4, 58, (14, 2))
    for one, other in zip(
        np.r_[nodes, nodes], np.r_[nodes[::-1], np.roll(nodes, 1, 0)], strict=True
    ):
        grid[tuple(np.linspace(one + 1, other + 1, 90).round().astype(int).T)] = 2
    for y, x in nodes:
        grid[y : y + 3, x : x + 3] = random.integers(8, 12)
    return DecodedStep(Action(0), grid, 0)


@pytest.mark.parametrize("tiles", [(4,), (3,)])
def test_a_board_of_nodes_and_edges_is_said_not_to_fit(tiles):
    reader = read([graph(0)], tiles)
    assert boards.board(reader).startswith("Board: none fits") and boards.board(reader).isascii()
    assert boards.new_letters(reader, 0) == []
    assert repr(reader.board()) in boards.board(reader, whole=True)
