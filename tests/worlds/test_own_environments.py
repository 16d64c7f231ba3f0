"""What an environment of a user's own is given, and when its games are closed."""

import sys
from pathlib import Path

import pytest

from arc_common.errors import BadInput
from tests.kit.puzzles import playback

CODE = """
import time
from pathlib import Path
from arc_schema import GameInfo, Observation, World

WORLD = World(actions=("wait", "fail"))

class Echo:
    def __init__(self, name, message):
        self.name, self.message = name, message

    def opening(self):
        return Observation("#", message=self.message)

    def act(self, action):
        assert action.id == 1
        return self.opening()

    def close(self):
        time.sleep(0.1)
        with open("closed.txt", "a") as file:
            print(self.name, file=file)
        raise OSError("it is closed already")

class Asking:
    def games(self, names, folder):
        self.folder = folder
        return [GameInfo(game_id=name, world=WORLD) for name in names]

    def game_text(self, game_id):
        return (self.folder / game_id).read_text()

    def start(self, game_id, text, folder, seed):
        return Echo(game_id, f"{game_id} {text} {folder.name} {seed}")

class WithDefaults:
    def games(self, names=("a", "b")):
        return [GameInfo(game_id=name, world=WORLD) for name in names]

    def start(self, game_id, seed=42, text="mine"):
        return Echo(game_id, f"{seed} {text}")
"""


@pytest.fixture(autouse=True)
def module(monkeypatch, tmp_path):
    Path("echoes.py").write_text(CODE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "echoes", raising=False)


def test_it_gets_the_names_the_folder_the_seed_and_the_text_by_asking(play):
    Path("files").mkdir()
    settings = {"environment": "echoes:Asking", "games_dir": "files", "model": playback("a", [])}
    Path("files/a").write_text("first")
    first = play("one", **settings, seeds=[5]).find("a")
    Path("files/a").write_text("second")
    second = play("two", **settings, seed=3).find("a")
    assert (first.now.message, second.now.message) == ("a first files 5", "a second files 3")
    assert first.game.digest != second.game.digest


def test_a_default_is_kept_unless_seeds_are_asked_for(play):
    settings = {"environment": "echoes:WithDefaults", "model": playback("a", [])}
    assert play("one", **settings, seed=3).find("a").now.message == "42 mine"
    assert play("two", **settings, seeds=[5]).find("a").now.message == "5 mine"


@pytest.mark.parametrize("processes", [1, 16])
def test_each_game_is_closed_once_however_it_ends(play, monkeypatch, processes):
    monkeypatch.setattr("actors.environment._GAME_PROCESSES", processes)
    Path("plans").mkdir()
    playback("a", ["fail"], "plans/a.json")
    playback("b", ["wait"] * 9, "plans/b.json")
    run = play(environment="echoes:WithDefaults", model="playback:plans")
    assert [run.find(name).ending.cause for name in "ab"] == ["game_failed", "recording_ended"]
    assert sorted(Path("closed.txt").read_text().split()) == ["a", "b"]


def test_a_misspelt_environment_is_told_the_names(play):
    with pytest.raises(BadInput, match="use gymnasium, pushworld, mazebench or MODULE:CLASS"):
        play(environment="gym")
