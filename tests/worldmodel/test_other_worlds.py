"""Boards and backtests in worlds that are not ARC's."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from events.actions import Action
from events.worlds import ARC, Symbol, World
from tests.worldmodel.text_worlds import WALK, WORLD, backtested, causes, timeline
from worldmodel.board import BoardReader, Cell
from worldmodel.board.text import legend
from worldmodel.contract import DecodedStep, as_action
from worldmodel.host.history import decoded, pack_steps
from worldmodel.loading import Program
from worldmodel.perception import changes, show
from worldmodel.perception.text import glyph_rows, grid_of, ruler
from worldmodel.sandbox import wire
from worldmodel.vocabulary import moves_of

ROOM = timeline(
    "#####/#@.?#/#. .#/#####",
    ("east", "#####/#.@?#/#. .#/#####"),
    ("south", "#####/#..?#/#.@.#/#####"),
    ("south", "#####/#..?#/#.@.#/#####"),
    ("east", "#####/#..?#/#. @#/#####"),
    ("north", "#####/#..@#/#. .#/#####"),
    ("west", "#####/#.@?#/#. .#/#####"),
)


def read(steps, world=WORLD, tiles=()):
    reader = BoardReader(tiles, world)
    for step in steps:
        reader.see(decoded(step))
    return reader


def test_the_letters_of_one_symbol_cells_are_their_glyphs():
    reader = read(ROOM[:1])
    board = reader.board()
    assert reader.on_grid and reader.by_glyph and reader.fits
    assert (board.find("@"), board[3, 1], board[0, 0], board.under((1, 1))) == ((1, 1), *"?#.")
    assert not reader.margins.hidden.any()


def test_a_line_that_shrinks_is_no_bar_where_frames_are_not_drawn():
    rows = [f"{'$' * (20 - n):.<20}/{'.' * 20}/{'@':.<20}" for n in range(6)]
    reader = read(timeline(rows[0], *(("wait", row) for row in rows[1:])))
    assert (reader.bars.found, reader.bars.mask.shape) == ([], (3, 20))
    assert len(reader.board().all("$")) == 15


def test_a_model_on_a_board_of_glyphs_is_certified_and_its_misses_are_told_in_glyphs():
    right = backtested(WALK, ROOM)
    assert (right.certified, right.exact) == (True, 6)
    wrong = backtested(WALK.replace('== "#"', 'in "#?"'), ROOM)
    assert causes(wrong)[0] == "[3,1] is @, not ?; [3,2] is ., not @"


def test_cells_of_several_symbols_get_letters_and_need_not_be_square():
    world = replace(WORLD, cell=(3, 2), positional=("hop",))
    steps = timeline(
        "###.@......./###.$.......", ("east", "###....@..../###....$...."), world=world
    )
    reader = read(steps, world)
    board = reader.board()
    assert [board[x, 0] for x in range(4)] == list("#.A.")
    assert legend(reader.reading.values(), world.glyphs)[1:] == [". = 3×2 of '.'", "A = .@./.$."]
    assert board.click(Cell(2, 0)) == Action(4, 7, 1) and board.cell(Action(4, 8, 1)) == (2, 0)
    assert backtested(WALK.replace("@", "A"), steps, world).certified


def test_a_symbol_that_a_frame_adds_is_known_from_then_on():
    steps = timeline("@.", ("sing", "!."), ("wait", "!."))
    source = "USE_BOARD = True\ndef step(b, action):\n    return b.replace((0, 0), '!')"
    assert read(steps).board()[0, 0] == "!"
    assert backtested(source, steps).claimed == 1


def test_the_grid_may_change_its_shape():
    steps = timeline("@../...", ("hop", "../.@/.."), ("north", ".@/../.."))
    assert read(steps).board().find("@") == (1, 0)
    assert causes(backtested(WALK, steps))[0] == "the grid is 2×3, not 3×2"
    source = WALK.replace(
        "    at,", "    if action.name == 'hop':\n        return UNKNOWN\n    at,"
    )
    assert backtested(source, steps).certified


def test_off_the_board_a_state_may_be_lines_of_text():
    source = """
def ground(grid, level):
    return lines(grid)[0]
def step(row, action):
    return row + GLYPHS[4] if action.name == "sing" else row
"""
    steps = timeline("@", ("sing", "@$"), ("south", "@$"), ("sing", "@$$"))
    assert backtested(source, steps).certified


def test_the_edge_of_a_small_grid_is_not_taken_for_a_timer():
    steps = timeline("@...", ("sing", "$$$$"), ("sing", "@..."))
    source = "def step(grid, action):\n    return [{'@': '$***', '$': '@***'}[lines(grid)[0][0]]]"
    source += "\ndef observe(state, frames):\n    return frames[-1]"
    backtester = backtested(source, steps)
    assert (backtester.exact, backtester.claimed, backtester.certified) == (2, 0.25, False)


def test_a_predicted_reward_and_message_are_checked():
    steps = timeline("@.", ("east", ".@", {"reward": 0.3, "message": "Well done."}), ("sit", ".@"))
    told = """
def reward(before, action, after):
    return 0.1 * 3 * (before != after)
def message(before, action, after):
    return "Well done." if action.name == "east" else None
"""
    assert backtested(WALK + told, steps).certified
    assert causes(backtested(WALK + told.replace("3 *", "2 *").replace("Well", "Ill"), steps)) == [
        "the reward was 0.3, not 0.2",
        "the message was 'Well done.', not 'Ill done.'",
    ]


def test_in_arc_a_function_named_reward_is_the_models_own():
    steps = [DecodedStep(Action(n), np.zeros((64, 64), np.int8), 0) for n in (0, 1)]
    backtester = backtested("def step(s, a): return s\ndef reward(s): return 1", [], ARC)
    for step in steps:
        backtester.advance(step)
    assert backtester.certified


@pytest.mark.parametrize(
    "source",
    [
        WALK + "def is_goal(b):\n    return b.message[-1] not in b",
        "def ground(grid, level, message):\n    return message\n"
        "def step(state, action):\n    return state\n"
        "def is_goal(state):\n    return state == 'Fetch $'",
    ],
)
def test_a_model_can_read_the_mission(source):
    steps = timeline("...@$", ("east", "....@", {"state": "WIN"}), message="Fetch $")
    assert backtested(source, steps).certified


def test_the_time_limit_is_no_death():
    steps = timeline("@.", ("east", ".@", {"state": "OUT_OF_TIME"}))
    assert (decoded(steps[1]).out_of_time, decoded(steps[1]).dead) == (True, False)
    assert backtested(WALK, steps).certified


def test_steps_and_worlds_reach_a_sandbox_whole():
    steps = timeline("@.", ("east", ".!/@.", {"reward": -1.5, "message": "Ouch"}))
    last = list(wire.unpack_steps(*pack_steps(steps)))[-1]
    assert (last.message, last.reward, last.new_symbols) == ("Ouch", -1.5, (Symbol("!"),))
    assert last.grid.tolist() == [[1, 6], [2, 1]]
    assert wire.unpack_world(asdict(ARC)) == ARC


def test_moves_and_actions_come_from_the_world():
    assert moves_of(WORLD) == {8: (0, -1), 9: (0, 1), 6: (-1, 0), 7: (1, 0)}
    assert moves_of(World(("left", "right", "forward"))) == {}
    assert [as_action(each, WORLD) for each in ("6", 9, "East")] == [*map(Action, (6, 9, 7))]
    with pytest.raises(ValueError, match="not an action"):
        as_action(10, WORLD)


def test_grids_are_told_in_glyphs():
    before, after = (grid_of(rows, WORLD.glyphs) for rows in ("....\n.@..", "....\n..@."))
    assert changes(before, after, glyphs=WORLD.glyphs) == [
        "1×1 object (colour '@') moved right 1 to (2,1)"
    ]
    assert changes(before, after[:1]) == ["the grid went from 4×2 to 4×1"]
    assert show(after, glyphs=WORLD.glyphs).endswith("1     ..@.")
    assert glyph_rows([[-1, 1, 3]], WORLD.glyphs) == ["·.?"]
    assert ruler(98, 14)[0] == "    x 9 10        11"


def test_drawn_frames_of_another_size_have_their_lattice_and_bars():
    reader = BoardReader(world=replace(ARC, prompt="Drawn."))
    for n in range(6):
        tiles = np.pad(np.zeros((5, 18), np.int16), 1, constant_values=3)
        tiles[2, 1 + n], tiles[4, 3:12:2] = 9, 8
        grid = np.pad(np.kron(tiles, np.ones((4, 4), np.int16)), ((0, 3), (0, 0)))
        grid[-1, n:] = 11
        reader.see(DecodedStep(Action(4 if n else 0), grid, 0))
    assert (reader.lattice.size, [bar.spent for bar in reader.bars.found]) == (4, [5])


def test_arcs_actions_have_names_too():
    model = Program("def step(state, action):\n    return action.name").instance({})
    assert model.step(None, Action(6, 1, 2)) == "ACTION6"


@pytest.mark.parametrize("cell", [(1, 1), (2, 3)])
def test_no_grid_is_too_odd_for_the_board_the_rules_or_the_words(cell):
    """Grids from one symbol up, which change their shape, and use the last of 256 symbols."""
    random = np.random.default_rng(0)
    symbols = [*map(Symbol, " ?"), *(Symbol(chr(0x100 + n)) for n in range(254))]
    world = replace(WORLD, symbols=symbols, cell=cell, positional=("hop",))
    sources = (f"USE_BOARD = True\nstep = {step}" for step in ("learned", "lambda b, a: UNKNOWN"))
    backtesters, grid = [backtested(source, [], world) for source in sources], np.zeros((1, 1), int)
    for number in range(120):
        before, grid = grid, grid.copy()
        if number % 8 == 7:
            grid = random.choice([0, 0, 0, 1, 255], random.integers(1, 8, 2))
        grid.flat[random.integers(grid.size)] = random.choice([0, 1, 2, 255])
        action = Action(4, 0, 0) if number % 5 == 4 else Action(number and 6 + number % 4)
        assert bool(changes(before, grid, glyphs=world.glyphs)) != np.array_equal(before, grid)
        for backtester in backtesters:
            backtester.advance(DecodedStep(action, grid.astype(np.int16), 0, legal=world.ids))
            assert backtester.report()["errors"] == []
    rival, reader = backtesters[1].survivors[0], backtesters[1].reader
    assert repr(rival.state) == repr(reader.board())
