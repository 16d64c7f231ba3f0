"""The board library: reading frames, editing boards, drawing them, and judging a prediction."""

import copy
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from events.actions import Action
from tests.kit.solutions import SOLUTIONS
from tests.kit.worlds import MAZE, all_actions, decoded, exact_model, played
from tests.support.manual import python_example
from worldmodel.backtest import Backtester
from worldmodel.board import MOVES, BoardReader, Cell
from worldmodel.board.drawing import draw
from worldmodel.board.looks import LETTERS, UNNAMED, Looks
from worldmodel.board.touches import first_touches
from worldmodel.contract import DecodedStep
from worldmodel.loading import Program

PUSH = python_example("world-models.md")
PUSHES = SOLUTIONS["push-v1"]
WALK = """
USE_BOARD = {tiles}
def step(board, action):
    return board.move(board.find({letter!r}), MOVES[action.id] * {stride})
"""
CROSS = np.array([[-1, 9, -1], [9, 12, 9], [-1, 9, -1]])


def read(steps, tiles=()):
    reader = BoardReader(tiles)
    for step in steps:
        reader.see(step)
    return reader


def backtested(source, steps):
    backtester = Backtester(Program(source))
    for step in steps:
        backtester.advance(step)
    return backtester


def scenes(floor, places, picture=CROSS):
    """A sprite that key 4 takes from each place to the next."""
    steps = []
    for x, y in places:
        grid = floor.copy()
        grid[y : y + len(picture), x : x + len(picture)][picture >= 0] = picture[picture >= 0]
        steps.append(DecodedStep(Action(4 if steps else 0), grid, 0, legal=(3, 4)))
    return steps


def floor_of(*rows):
    """Tiles of 5×5, with one colour for each digit."""
    grid = np.zeros((64, 64), np.int8)
    tiles = np.array([[int(digit) for digit in row] for row in rows]).repeat(5, 0).repeat(5, 1)
    grid[: len(tiles), : tiles.shape[1]] = tiles
    return grid


@pytest.fixture(scope="module")
def push():
    return decoded(played("push", all_actions("push-v1")))


@pytest.fixture(scope="module")
def board(push):
    return read(push[:1]).board()


def test_a_board_is_shown_with_its_row_and_column_numbers(board):
    lines = repr(board.set(fuel=3)).splitlines()
    assert (lines[0], lines[5], lines[-1]) == ("   012345678", "4  AADCECCAA", "fuel = 3")
    assert (board.find("D"), board[4, 4], board[99, 0]) == ((2, 4), "E", " ")
    assert "D" in board and "Z" not in board


def test_letters_stay_the_same_across_steps_and_levels(push):
    reader = BoardReader()
    for step in push:
        reader.see(step)
        if not step.won:
            board = reader.board()
            (player,) = board.all("D")
            assert 15 in step.grid[board.box(player)]
    assert "".join(reader.looks.by_letter) == "ABCDEFGH"


def test_an_edit_gives_a_new_board_and_undoing_it_gives_an_equal_one(board):
    moved = board.move(board.find("D"), MOVES[4])
    assert (board[2, 4], moved[2, 4], moved[3, 4], moved.under((3, 4))) == tuple("DCDC")
    there_and_back = moved.move((3, 4), MOVES[1]).move((3, 3), MOVES[2])
    assert len({board, moved, there_and_back, moved.set(keys=1)}) == 3
    assert moved.move((3, 4), MOVES[3]) == board and copy.deepcopy(moved) is moved
    assert board.put((3, 4), "*").remove((3, 4)) == board


@settings(max_examples=25)
@given(st.lists(st.sampled_from(list(MOVES.values())), max_size=12))
def test_a_walk_leaves_every_other_letter_as_it_was(board, ways):
    walked, at = board, board.find("D")
    for way in ways:
        walked, at = walked.move(at, way), at + way
    direct = board.move(board.find("D"), at - board.find("D"))
    assert (walked, hash(walked), walked.find("D")) == (direct, hash(direct), at)


def test_a_click_and_its_cell_agree(board):
    assert all(board.cell(board.click(cell)) == cell for cell in board.all())
    assert board.cell(Action(6, 0, 0)) is None and 2 * Cell(1, 2) + (1, 1) == (3, 5)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda board: board[4][2], r"board\[x, y\]"),
        (lambda board: board.move(board.find("Z"), MOVES[1]), "find gives None"),
        (lambda board: board.set(move=1), "choose another name"),
        (lambda board: board.fuel, "no 'fuel'"),
    ],
)
def test_a_misuse_says_what_to_write(board, misuse, message):
    with pytest.raises(Exception, match=message):
        misuse(board)


def test_a_board_is_drawn_with_learned_looks_and_an_unseen_look_is_unclaimed(push, board):
    assert (draw(board) == push[0].grid).all()
    drawn = draw(board.put((3, 4), "*"))
    assert (drawn[board.box((3, 4))] == -1).all() and np.count_nonzero(drawn < 0) == 36


def test_the_manuals_world_model_is_certified_and_plans_in_a_sandbox(sandboxed):
    model = sandboxed(PUSH, played("push", PUSHES[0]))
    report = model.backtest()
    assert (report.certified, report.has_goal, report.tiles) == (True, True, ())
    assert len(model.search().plan) == len(PUSHES[1])


def test_a_script_sees_the_board_and_a_search_knows_what_is_left_on_the_bar(sandboxed):
    model = sandboxed(exact_model("maze"), played("maze", MAZE[0][:12]))
    assert model.python("read_board().find('C')").output.strip() == "[6,6]"
    assert model.search().actions_left == 40 - 12


def test_a_new_look_is_learned_and_is_no_miss(push):
    backtester = backtested(PUSH, push[: len(PUSHES[0]) + len(PUSHES[1]) + 1])
    report = backtester.report()
    assert report["certified"] and report["claimed"] > 0.9
    assert [news[:21] for news in report["new_looks"]] == ["E over F looks like G"]


def test_a_wrong_rule_is_a_miss_that_names_its_cells(push):
    report = backtested(WALK.format(tiles=True, letter="D", stride=1), push[:3]).report()
    assert report["wrong"] == [2]
    assert report["mismatches"][0]["causes"][0] == "[5,4] is E, not C"


def test_a_sprite_keeps_its_letter_and_is_drawn_over_another_floor():
    floor = floor_of(*["444444444", "411122224", "411122224", "411122224"], "444444444")
    steps = scenes(floor, [(x, 11) for x in range(6, 37, 5)])
    reader = read(steps, (5, 0, 0))
    letter = read(steps[:1], (5, 0, 0)).board()[1, 2]
    assert reader.board().all(letter) == [(7, 2)]
    report = backtested(WALK.format(tiles=(5, 0, 0), letter=letter, stride=1), steps).report()
    assert report["certified"] and report["claimed"] > 0.9


def test_a_game_off_a_grid_gets_sprites_at_pixel_positions():
    floor = np.zeros((64, 64), np.int8)
    floor[40:47, 13:17] = 14
    steps = scenes(floor, [(x, 11) for x in range(6, 20, 2)])
    assert repr(read(steps, (1,)).board()) == "A at [18,11]\nB at [13,40]"
    assert backtested(WALK.format(tiles=1, letter="A", stride=2), steps).certified
    assert not backtested(WALK.format(tiles=1, letter="A", stride=3), steps).certified


def test_a_sprite_that_is_moved_onto_another_is_drawn_over_it():
    grid = np.zeros((64, 64), np.int8)
    grid[10:12, 10:15], grid[14:16, 10:15] = 9, 3
    board = read([DecodedStep(Action(0), grid, 0)], (1,)).board()
    assert (draw(board.move((10, 10), (0, 4)))[14:16, 10:15] == 9).all()
    assert (draw(board.move((10, 10), (1, 4)))[14:16, 11:15] == -1).all()


def test_a_bar_is_not_held_against_a_world_model_on_the_board():
    steps = decoded(played("maze", MAZE[0][:-1]))
    report = backtested(WALK.format(tiles=True, letter="C", stride=1), steps).report()
    assert (report["wrong"], report["claimed"] > 0.95) == ([], True)


@pytest.mark.parametrize("tiles", ["0", "99", "'yes'", "1 + 1", "(5, 2)"])
def test_a_bad_declaration_is_a_load_error(sandboxed, tiles):
    report = sandboxed(PUSH.replace("= True", f"= {tiles}"), played("push", [])).backtest()
    assert not report.loaded and "USE_BOARD must be" in report.errors[0].message


def test_when_the_letters_run_out_further_looks_stay_unnamed():
    looks = Looks()
    pictures = iter(np.random.default_rng(0).integers(0, 16, (500, 3, 3), dtype=np.int8))
    assert "".join(looks.add(next(pictures)).letter for _ in LETTERS) == LETTERS
    # The second is another look of the first, as when an unnamed sprite turns.
    letters = [looks.add(next(pictures), letter).letter for letter in (None, UNNAMED, None)]
    assert letters == [UNNAMED] * 3 and UNNAMED not in looks.by_letter


def test_a_sprite_that_has_moved_is_not_taken_for_the_floor_of_another():
    looks, cross = Looks(), np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)
    grass, sand = (looks.add(np.full((3, 3), colour, np.int8)) for colour in (2, 3))
    hero, twin = (looks.add(np.where(cross, colour, grass.pixels)) for colour in (8, 9))
    looks.floors[hero.letter] = Counter(grass.letter)
    look = looks.add_tile(np.where(cross, 9, sand.pixels), [hero, grass, sand], [twin], set())
    assert (look.letter, look.floor, twin.floor) == (twin.letter, sand.letter, grass.letter)


def test_the_floor_under_a_thing_is_the_one_that_shows_through_it_and_not_the_wall_beside_it():
    floor = floor_of("4444444", "4141114", "4444444")
    ring = np.pad(np.full((3, 3), -1), 1, constant_values=9)
    (step,) = scenes(floor, [(5, 5)], ring)
    step.grid[5:10, 15:20][np.pad(CROSS, 1, constant_values=-1) >= 0] = 9
    step.grid[5:10, 30:35] = 1
    board = read([step], (5, 0, 0)).board()
    assert board.under((1, 1)) == board.under((3, 1)) == board[4, 1]


def test_a_plain_floor_is_not_taken_for_a_sprite_over_another_tile():
    looks, middle = Looks(), np.pad(np.ones((1, 1), bool), 1)
    plain, dotted, other = (
        looks.add(np.where(middle, *colours).astype(np.int8))
        for colours in [(0, 0), (0, 4), (7, 5)]
    )
    looks.add_tile(np.where(middle, 7, 0).astype(np.int8), [dotted, other], [plain], set())
    assert not plain.floor


def test_names_are_predefined_off_the_board_too_and_a_models_own_win():
    source = "def objects(): return 1\ndef step(s, a): return np.int8(objects()), Cell(1, 2) * 2"
    assert Program(source).instance({}).step(None, Action(1)) == (1, (2, 4))


def test_a_plan_tells_where_it_first_touches_a_letter_that_history_never_touched(push):
    backtester = backtested(PUSH, push[:2])
    (rival,), plan = backtester.believed(), [Action(4)] * 3
    assert next(first_touches(rival.model, rival.state, plan, backtester.touched)) == {
        "move": 1,
        "letter": "E",
        "cell": [4, 4],
    }


def tile(text):
    return np.array([[int(digit) for digit in row] for row in text.split()], np.int8)


def test_a_sprite_that_steps_onto_a_thin_mark_keeps_its_own_letter():
    looks = Looks()
    floor, mark, hero = (looks.add(tile(t)) for t in ("111 111 111", "717 111 717", "191 999 191"))
    looks.floors[hero.letter] = Counter(floor.letter)
    both = looks.add_tile(tile("797 999 797"), [mark, hero, floor], [mark, hero], {hero.letter})
    assert (both.letter, both.floor) == (hero.letter, mark.letter)


def test_a_thin_mark_on_a_patterned_floor_is_not_taken_for_that_floor():
    looks, pictures = Looks(), ("111 121 111", "777 777 777", "131 333 131", "191 999 191")
    floor, gate, other, hero = (looks.add(tile(text)) for text in pictures)
    looks.floors[hero.letter] = Counter(floor.letter)
    opened = looks.add_tile(tile("717 121 717"), [gate, floor, other], [], {hero.letter})
    assert opened.letter != floor.letter
