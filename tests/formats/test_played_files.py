"""Files that need a game: lists of actions, and recordings held to the toolkit's."""

import json
import logging
import os
import shutil
from pathlib import Path

import pytest

from arc_common.errors import BadInput
from arc_games.catalogue import BUNDLED
from arc_games.local import play_actions
from arc_schema.formats.action_lists import read_action_list
from arc_schema.formats.exporting import export
from arc_schema.formats.importing import import_files
from arc_schema.reports.scores import score
from events.actions import parse_action
from events.run import read_run
from tests.formats.samples import write_lines
from tests.kit.solutions import SOLUTIONS

PUBLIC_GAMES = Path(os.environ.get("ENVIRONMENTS_DIR", "environment_files")).absolute()


@pytest.fixture(autouse=True)
def no_games_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("ENVIRONMENTS_DIR", raising=False)
    monkeypatch.chdir(tmp_path)


def solution(game_id):
    return [action for level in SOLUTIONS[game_id] for action in level]


def run_file(game_id, actions):
    listed = [[part for part in parse_action(action) if part is not None] for action in actions]
    Path("run.json").write_text(json.dumps({"game_id": game_id, "actions": listed}))
    return Path("run.json")


def test_only_actions_play_as_recorded_and_stop_at_the_win():
    actions = [parse_action(action) for action in ["3", *solution("flip-v1"), "6:1,1"]]
    lines = [
        {"data": {"action_input": {"id": id, "data": {"game_id": "flip-v1", "x": x, "y": y}}}}
        for id, x, y in actions
    ]
    (game,) = score(write_lines(Path("a.jsonl"), lines)).games
    assert (game.actions, game.ending, game.baseline_kind) == (len(actions) - 1, "won", "reference")


def test_a_game_is_found_by_flag_or_variable_and_its_absence_says_what_to_do(monkeypatch):
    folder = shutil.copytree(BUNDLED / "push" / "v1", Path("games/push/v2"))
    metadata = json.loads((folder / "metadata.json").read_text())
    (folder / "metadata.json").write_text(json.dumps(metadata | {"game_id": "push-v2"}))
    file = run_file("push-v2", solution("push-v1"))
    with pytest.raises(BadInput, match=r"holds only actions.*'push-v2' with --games-dir"):
        score(file)
    by_flag = score(file, games_dir="games")
    assert by_flag.games[0].ending == "won"
    (recording,) = export(import_files([file], "run", games_dir="games"), "recording", "out")
    assert score(recording).score is None
    (recorded,) = score(recording, games_dir="games").games
    assert recorded == by_flag.games[0].model_copy(update={"digest": ""})
    monkeypatch.setenv("ENVIRONMENTS_DIR", "games")
    assert score(file) == by_flag


def toolkits_recording(game_id, actions):
    from arc_agi.local_wrapper import LocalEnvironmentWrapper
    from arc_agi.models import EnvironmentInfo
    from arcengine import GameAction

    name, version = game_id.split("-")
    game = EnvironmentInfo(game_id=game_id, local_dir=str(BUNDLED / name / version))
    wrapper = LocalEnvironmentWrapper(
        game, logging.Logger("quiet"), "card", save_recording=True, recordings_dir="toolkit"
    )
    for id, x, y in map(parse_action, actions):
        wrapper.step(GameAction.from_id(id), data={} if x is None else {"x": x, "y": y})
    (file,) = Path("toolkit").rglob("*.jsonl")
    return file


@pytest.mark.parametrize("game_id", ["push-v1", "flip-v1"])
def test_an_exported_recording_is_the_toolkits_and_plays_back_the_same(game_id):
    actions = [solution(game_id)[0], "0", *solution(game_id)]
    run = import_files([run_file(game_id, actions)], "run")
    (ours,) = export(run, "recording", "out")

    def rows(file):
        lines = [json.loads(line) for line in file.read_text().splitlines()]
        return [(list(line), line["data"] | {"guid": len(line["data"]["guid"])}) for line in lines]

    assert rows(ours) == rows(toolkits_recording(game_id, actions))

    assert play_actions(read_action_list(ours), None)[1] == read_run(run).find(game_id).timeline


@pytest.mark.parametrize(("name", "actions"), [("ft09", 163), ("bp35", 637)])
def test_real_files_of_actions(foreign, name, actions):
    if not (PUBLIC_GAMES / name).is_dir():
        pytest.skip(f"ENVIRONMENTS_DIR does not hold {name}")
    (game,) = score(foreign / f"actions-only-{name}.jsonl", games_dir=PUBLIC_GAMES).games
    assert (game.actions, game.ending) == (actions, "won")


def test_a_run_files_actions_may_be_bare_numbers_or_names():
    written = [1, 2.0, "3", "ACTION4", "reset", ["ACTION6", 3, 4.0], "ACTION6: 3, 4", [5]]
    Path("run.json").write_text(json.dumps({"game_id": "push", "actions": written}))
    actions = read_action_list(Path("run.json")).actions
    assert " ".join(map(str, actions)) == "1 2 3 4 0 6:3,4 6:3,4 5"
    for wrong in ("LEFT", 1.5, True, None, 8):
        Path("run.json").write_text(json.dumps({"game_id": "push", "actions": [1, wrong]}))
        with pytest.raises(BadInput, match=r"not a run file: actions\.1"):
            read_action_list(Path("run.json"))
