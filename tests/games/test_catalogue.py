import json
import shutil
from pathlib import Path

import pytest

from arc_common.errors import BadInput
from arc_games.catalogue import BUNDLED, local_games


def copy_of(game, folder, **metadata):
    named = {"class_name": game.title()}
    file = shutil.copytree(BUNDLED / game / "v1", Path("games", folder)) / "metadata.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | named | metadata))
    return file.parent


def test_only_a_version_after_a_hyphen_makes_two_ids_one_game(play):
    copy_of("maze", "a", game_id="my-maze")
    copy_of("push", "b", game_id="my-push")
    copy_of("flip", "c", game_id="my-flip-0f0f0f0f", date_downloaded="2026-02-01")
    copy_of("flip", "d", game_id="my-flip-9e9e9e9e", date_downloaded="2026-01-01")
    run = play(games_dir="games", limits={"max_actions": 1})
    assert sorted(run.episodes) == ["my-flip-0f0f0f0f@1", "my-maze@1", "my-push@1"]


def test_two_games_with_one_id_are_refused_but_a_copy_is_not():
    copy_of("maze", "a")
    copy_of("maze", "copy")
    assert list(local_games("games")) == ["maze-v1"]
    copy_of("push", "b", game_id="maze-v1")
    with pytest.raises(BadInput, match="two games with one id"):
        local_games("games")


def test_a_baseline_may_be_written_with_a_point():
    copy_of("maze", "a", baseline_actions=[22.0, 7])
    assert local_games("games")["maze-v1"].info.baselines == (22, 7)
    copy_of("push", "b", baseline_actions=[22.5])
    with pytest.raises(BadInput, match="baseline_actions"):
        local_games("games", wanted=["b"])


def test_a_games_digest_follows_its_source():
    code = copy_of("maze", "a") / "maze.py"
    digest = local_games("games")["maze-v1"].info.digest
    assert digest == local_games(None)["maze-v1"].info.digest != ""
    code.write_text(code.read_text() + "SPEED = 2\n")
    assert local_games("games")["maze-v1"].info.digest != digest
