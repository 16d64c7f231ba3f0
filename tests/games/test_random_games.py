"""Games that draw random numbers, played side by side in one process and then rebuilt."""

import json
from dataclasses import replace

import pytest

from arc_common.user_code import UserCodeFailed
from arc_games.catalogue import local_games
from arc_games.local import LocalGame
from arc_schema import backtest, replay
from events.actions import Action
from tests.kit import runs
from tests.kit.bad_games import write_game

# Each cell of the row that `draw` gives has its own source of chance.
DRAWING = """
import random
import numpy as np

AT_LOAD = [random.randrange(16), np.random.randint(16)]
UNSEEDED, SEEDED = np.random.default_rng(), random.Random(5)

def draw():
    return [
        random.randrange(16), np.random.randint(16), int(np.random.normal() * 99) % 16,
        random.Random().randrange(16), np.random.default_rng().integers(16),
        np.random.RandomState().randint(16), UNSEEDED.integers(16), SEEDED.randrange(16),
        len(next(iter({"x" * length for length in range(16)}))), *AT_LOAD,
    ]
"""
TOOLKIT = f"""{DRAWING}
from arcengine import ARCBaseGame, Level, Sprite

class Game(ARCBaseGame):
    def __init__(self):
        super().__init__("dice", [Level(sprites=[Sprite([[0] * 11])])], available_actions=[1, 2])

    def step(self):
        self.current_level.get_sprites()[0].pixels[0] = draw()
        self.complete_action()
"""
PLUGIN = f"""{DRAWING}
from arc_games.protocols import Observation, Refusal
from events.values import GameInfo

class Dice:
    def games(self):
        return [GameInfo(game_id="one"), GameInfo(game_id="two")]

    def start(self, game_id):
        return self

    def opening(self):
        return Observation(np.resize(draw(), (64, 64)), 0, "NOT_FINISHED", (1, 2), 1)

    def act(self, action):
        seen = self.opening()
        if action.id == 2:
            raise Refusal("it has drawn, and then thought better of it")
        return seen
"""
STANDING_STILL = """
def ground(grid, level): return grid
def step(state, action): return state
def render(state): return state
"""
NAMES = ("one", "two")


@pytest.fixture(params=["toolkit", "plug-in"])
def dice(request, tmp_path, monkeypatch):
    """The settings of a run of two such games, which share one process."""
    monkeypatch.setattr("actors.environment._GAME_PROCESSES", 1)
    (lists := tmp_path / "lists").mkdir()
    for name in NAMES:
        actions = {"game_id": name, "actions": ["1"] * 12}
        (lists / f"{name}.json").write_text(json.dumps(actions))
        write_game(tmp_path / "games", name, "pass")
        (tmp_path / "games" / name / "v1" / "game.py").write_text(TOOLKIT)
    (tmp_path / "dice.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    games = {"games_dir": "games"} if request.param == "toolkit" else {"environment": "dice:Dice"}
    return games | {"model": f"playback:{lists}"}


def frames(run, name="one"):
    return [step.frames for step in run.find(name).timeline]


def test_the_seed_alone_decides_the_draws(play, dice):
    shared, alone = play(**dice, seed=3), play("alone", **dice, games=["two"], seed=3)

    assert frames(shared, "two") == frames(alone, "two") != frames(shared, "one")
    assert len(set(frames(shared))) == 13
    assert frames(play("other", **dice, games=["one"], seed=4)) != frames(shared)


def test_a_run_is_resumed_forked_and_replayed_whatever_seed_it_is_given_later(play, dice, tmp_path):
    whole = play("whole", **dice, seed=3)
    play(**dice, seed=3, limits={"max_actions": 5})
    later = [{"seed": 9, "limits": {"max_actions": 50}}]

    assert frames(runs.resume(tmp_path / "run", later)) == frames(whole)
    assert frames(runs.fork(tmp_path / "run", "one", 4, tmp_path / "fork", later)) == frames(whole)
    for folder in ("run", "fork"):
        checked = replay(tmp_path / folder)
        assert checked.replayed and not checked.problems


def test_unseen_transitions_branch_from_the_draws_that_the_run_had(play, dice, tmp_path):
    play(**dice, games=["one"], seed=3)
    (model := tmp_path / "model.py").write_text(STANDING_STILL)
    assert backtest(model, "run:one", unseen=3).unseen.checked == 3


def test_a_game_that_is_rebuilt_with_another_seed_has_diverged(dice):
    source, _ = local_games(dice.get("games_dir"), dice.get("environment")).values()
    game = LocalGame(source)
    timeline = [game.last, game.act(Action(1))]

    assert LocalGame(source, timeline).act(Action(1)) == game.act(Action(1))
    with pytest.raises(UserCodeFailed, match="diverged at step 0"):
        LocalGame(replace(source, seed=1), timeline)


@pytest.mark.parametrize("dice", ["plug-in"], indirect=True)
def test_a_refused_action_draws_nothing(dice):
    source = local_games(None, dice["environment"])["one"]
    refusing, plain = LocalGame(source), LocalGame(source)

    assert refusing.act(Action(2)).kind == "action_refused"
    assert refusing.act(Action(1)) == plain.act(Action(1))


def test_a_game_that_seeds_the_global_generators_gets_their_usual_numbers(tmp_path):
    check = "assert (random.randrange(999), np.random.randint(999)) == (331, 175)"
    seeding = "random.seed(7); np.random.seed(7); random.Random(); np.random.default_rng()"
    write_game(tmp_path, "own", f"import random, numpy as np; {seeding}; {check}", when=(1,))
    assert LocalGame(local_games(str(tmp_path))["own-v1"]).act(Action(1)).step == 1
