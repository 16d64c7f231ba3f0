import json

import pytest

from arc_games.catalogue import local_games
from arc_games.generator.sources import true_world_model
from arc_schema.analysis.world_models import backtest
from events.frames import decode_frames
from events.run import read_run
from events.types import ToolAnswered
from tests.kit.commands import logged
from tests.kit.solutions import SOLUTIONS
from tests.kit.worlds import exact_model
from tests.support.scripted import SCRIPTED, commit, write_calls


@pytest.fixture
def maze(play):
    """Three actions in the maze, none of them to the left."""
    write_calls(*map(commit, SOLUTIONS["maze-v1"][0][:3]))
    play(model=SCRIPTED, games=["maze"])
    return "run:maze"


def written(tmp_path, source):
    (tmp_path / "model.py").write_text(source)
    return tmp_path / "model.py"


def test_true_rules_are_exact_and_the_run_is_untouched(easy_games, play, tmp_path, cli):
    game_id, game = next(iter(local_games(str(easy_games)).items()))
    solutions = easy_games / "solutions" / f"{game_id}.json"
    write_calls(*map(commit, json.loads(solutions.read_text())[0]))
    play(model=SCRIPTED, games=[game_id], games_dir=str(easy_games))
    model = written(tmp_path, true_world_model(game.code))
    stored = {file: file.read_bytes() for file in (tmp_path / "run").rglob("*") if file.is_file()}

    status, out, _ = cli("backtest", model, f"run:{game_id}", "--unseen", 40, "--json")
    unseen = json.loads(out)["unseen"]
    assert (status, unseen["checked"], unseen["exact"], unseen["claimed"]) == (0, 40, 40, 1)
    assert unseen["goals"] and unseen["goal_precision"] == unseen["goal_recall"] == 1
    assert all(file.read_bytes() == content for file, content in stored.items())
    assert read_run("run").find(game_id).level == 1


def test_a_player_can_read_neither_the_solutions_nor_the_generator(easy_games, play, tmp_path):
    solutions = next((easy_games / "solutions").iterdir())
    scripts = f"print(open({str(solutions)!r}).read())", "import arc_games.generator.rules"
    write_calls(*(("run_python", {"code": script}) for script in scripts))
    play(model=SCRIPTED, games=[solutions.stem], games_dir=str(easy_games))
    reading, importing = (answer.text for answer in logged(tmp_path / "run", ToolAnswered))
    assert "PermissionError" in reading and "ModuleNotFoundError" in importing


def test_a_certified_model_is_caught_on_a_key_that_was_never_pressed(maze, tmp_path, cli):
    model = written(tmp_path, exact_model("maze").replace("3: (-1, 0)", "3: (0, 0)"))
    report = backtest(model, maze, unseen=20, seed=1)
    unseen = report.unseen
    assert report.certified and 0 < unseen.exact < unseen.checked == 20
    assert unseen.counterexamples
    for example in unseen.counterexamples:
        assert example.actions[-1].id == 3 and example.causes == ("the frame differs",)
        assert (decode_frames(example.predicted) != decode_frames(example.real)).any()
    _, out, _ = cli("backtest", model, maze, "--unseen", 20, "--seed", 1)
    assert f"Unseen: {unseen.exact} of 20 transitions exact" in out and "Miss on level 1" in out


ON_THE_BOARD = """
USE_BOARD = (5, 2, 0)

def letter_with(board, colour):
    cells = (Cell(x, y) for y in range(12) for x in range(12))
    return next(board[cell] for cell in cells if (board.look(cell) == colour).any())

def ground(board, level):
    return board.keep(hero=letter_with(board, 9), wall=letter_with(board, 4))

def step(board, action):
    hero, way = board.find(board.hero), MOVES[action.id]
    return board if board[hero + way] == board.wall else board.move(hero, way)

def observe(state, board):
    assert board.find(state.hero) == state.find(state.hero)
    return state
"""


def test_a_model_on_the_board_observes_the_branch_and_need_not_draw_the_bar(maze, tmp_path):
    unseen = backtest(written(tmp_path, ON_THE_BOARD), maze, unseen=10).unseen
    assert (unseen.checked, unseen.exact, unseen.claimed) == (10, 10, 1)


def test_unknowns_are_fitted_to_the_history_and_not_to_the_branches(maze, tmp_path):
    unknowns = "UNKNOWNS = {'BURN': [2, 1], 'WEST': [0, -1]}"
    source = exact_model("maze").replace("BURN = 1", unknowns).replace("(-1, 0)", "(WEST, 0)")
    examples = backtest(written(tmp_path, source), maze, unseen=20, seed=1).unseen.counterexamples
    assert {example.actions[-1].id for example in examples} == {3}


def test_a_goal_that_comes_too_soon_has_no_precision(maze, tmp_path):
    model = written(tmp_path, exact_model("maze") + "\ndef is_goal(state):\n    return True\n")
    unseen = backtest(model, maze, unseen=10).unseen
    assert (unseen.goals_predicted, unseen.goal_precision, unseen.goal_recall) == (10, 0, None)


def test_claiming_nothing_is_exact_and_shows(maze, tmp_path):
    source = "import numpy as np\nstep = lambda s, a: print('noise') or s\n"
    model = written(tmp_path, source + "render = lambda s: np.full((64, 64), -1)")
    unseen = backtest(model, maze, unseen=10).unseen
    assert (unseen.exact, unseen.claimed) == (10, 0)


def test_an_exception_is_a_miss_that_names_its_line(maze, tmp_path):
    model = written(
        tmp_path, "def step(state, action):\n    return {4: state, 2: state}[action.id]"
    )
    causes = {
        cause for e in backtest(model, maze, unseen=20).unseen.counterexamples for cause in e.causes
    }
    assert any("KeyError" in cause and "line 2" in cause for cause in causes)


def test_a_model_imports_the_helpers_beside_it(maze, tmp_path):
    (tmp_path / "helpers.py").write_text(exact_model("maze"))
    report = backtest(written(tmp_path, "from helpers import *"), maze, unseen=5)
    assert report.certified and report.unseen.exact == 5


def test_bad_input_is_named(maze, tmp_path, cli, easy_games):
    model = written(tmp_path, exact_model("maze"))
    for arguments, cause in [
        (["--unseen", 0], "from 1 to 10,000"),
        (["--unseen", 5, "--games-dir", easy_games], "need maze-v1 on this machine"),
    ]:
        status, _, err = cli("backtest", model, maze, *arguments)
        assert status == 2 and cause in err
