"""One run of good and bad games together."""

import io
import json
from contextlib import redirect_stderr

import numpy as np
import pytest

from arc_common.errors import BadInput
from arc_common.user_code import UserCodeFailed
from arc_games.catalogue import local_games
from arc_games.local import LocalGame
from arc_games.observations import Observer
from arc_schema import Config, Observation, replay, score
from configs.loading import amend
from events.actions import RESET, Action
from events.run import match_game
from events.worlds import ARC
from tests.kit import runs
from tests.kit.bad_games import BUGGY_LINE, BUGS, write_bad_games, write_game
from tests.kit.solutions import SOLUTIONS
from tests.kit.worlds import all_actions


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bad")
    write_bad_games(folder / "games")
    (folder / "lists").mkdir()
    lists = {game_id: all_actions(game_id) for game_id in SOLUTIONS}
    lists |= {f"{name}-v1": ["1"] * 40 for name in (*BUGS, "jumps", "underrated")}
    for game_id, actions in lists.items():
        text = json.dumps({"game_id": game_id, "actions": actions})
        (folder / "lists" / f"{game_id}.json").write_text(text)
    return folder


@pytest.fixture(
    scope="module",
    params=[16, pytest.param(2, marks=pytest.mark.slow)],
    ids=["a process each", "sharing processes"],
)
def played(folder, request):
    settings = {
        "games_dir": str(folder / "games"),
        "model": f"playback:{folder / 'lists'}",
        "limits": {"game_step_seconds": 2, "max_memory_mb": 1024},
    }
    output = folder / f"run{request.param}"
    with pytest.MonkeyPatch.context() as patch, redirect_stderr(io.StringIO()) as stderr:
        patch.setattr("actors.environment._GAME_PROCESSES", request.param)
        run = runs.start(amend(Config(), settings), output)
    return run, output, stderr.getvalue()


def test_the_good_games_are_won_and_the_run_replays(played):
    run, output, _ = played
    assert [run.find(game_id).ending.cause for game_id in SOLUTIONS] == ["won"] * 3
    assert replay(output).problems == []


@pytest.mark.parametrize(
    ("name", "cause", "has_line"),
    [
        ("raises", "at step 5: IndexError: list index out of range", True),
        ("exits", "at step 5: SystemExit: 3", True),
        ("vanishes", "at step 5: its process exited with status 3", False),
        ("crashes", "at step 5: its process was killed by SIGSEGV", True),
        ("sleeps", "at step 5: it gave no answer within", True),
        ("eats", "at step 5: MemoryError", True),
        ("paints", "at step 5: ValueError: the cell at x=0, y=0 is 20", False),
        ("garbled", "to start: SyntaxError", True),
    ],
)
def test_each_bad_game_has_a_fault_of_its_own(played, name, cause, has_line):
    run, _, stderr = played
    ending = run.find(name).ending

    assert ending.cause == "game_failed"
    assert (
        ending.detail.startswith(f"the game {name}-v1 failed {cause}") and ending.detail in stderr
    )
    assert ending.detail.endswith(f"/{name}/v1/game.py, line {BUGGY_LINE})") == has_line
    if has_line:
        assert f'game.py", line {BUGGY_LINE}' in ending.traceback and ending.traceback in stderr


def test_what_a_game_prints_is_shown(played):
    assert "last words\n" in played[2]


def test_play_ends_with_the_last_level_even_if_the_game_jumps_past_it(played):
    episode = played[0].find("jumps")
    assert (episode.steps, episode.ending.cause) == (6, "won")


def test_neither_a_jump_nor_too_few_baselines_gives_a_wrong_count_or_score(played):
    games = {game.game_id: game for game in score(played[1]).games}
    assert games["jumps-v1"].level_actions == [3, 0, 3, 0]
    underrated = games["underrated-v1"]
    assert (underrated.score, underrated.levels, underrated.level_actions) == (None, 5, [3, 37])


def test_a_game_with_broken_metadata_is_refused_only_if_it_is_asked_for(folder):
    games = str(folder / "games")
    assert "maze-v1" in local_games(games, wanted=["maze"])
    with pytest.raises(BadInput, match=r"cut/v1/metadata\.json"):
        local_games(games, wanted=["cut"])


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"frames": np.full((64, 64), 300)}, "x=0, y=0 is 300"),
        ({"frames": np.full((2, 64, 64), -1)}, "x=0, y=0 is -1"),
        ({"frames": np.full((64, 64), 1.5)}, "is 1.5"),
        ({"frames": np.zeros((8, 8))}, r"shape \(8, 8\)"),
        ({"frames": np.zeros((0, 64, 64))}, r"shape \(0, 64, 64\)"),
        ({"legal": [1, 9]}, "a legal action is 9"),
        ({"level": 0}, "level is 0, and must be a whole number from 1"),
        ({"state": "LOST"}, "state is 'LOST'"),
    ],
)
def test_an_observation_outside_the_contract_is_named(fields, complaint):
    sound = {
        "frames": np.zeros((64, 64)),
        "level": 1,
        "state": "WIN",
        "legal": [1],
        "win_levels": 1,
    }
    observer = Observer(ARC)
    assert observer.observed(1, RESET, Observation(**sound)).level == 1
    with pytest.raises(ValueError, match=complaint):
        observer.observed(2, RESET, Observation(**sound | fields))


def test_ids_are_taken_in_any_case_and_an_unknown_one_gets_the_nearest_first(play):
    assert list(play(games=["FLIP"], limits={"max_actions": 1}).episodes) == ["flip-v1@1"]
    for typed in ("ls21", "LS20-0000"):
        with pytest.raises(BadInput, match="did you mean 'ls20-96'"):
            match_game(typed, ["ab12-0000", "lp85-30", "ls20-96"])


def test_a_game_that_crashes_outside_a_run_is_an_error_with_its_line(tmp_path):
    write_game(tmp_path, "crashes", BUGS["crashes"], when=(1,))
    game = LocalGame(local_games(str(tmp_path))["crashes-v1"])
    with pytest.raises(UserCodeFailed, match=f"crashes-v1 failed: .*SIGSEGV.*line {BUGGY_LINE}"):
        game.act(Action(1))


def test_a_toolkit_game_is_given_no_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret-of-this-test")
    monkeypatch.setenv("LEVEL_PACK", "kept")
    shown = "sys.exit([*map(os.getenv, ('LEVEL_PACK', 'ANTHROPIC_API_KEY'))])"
    write_game(tmp_path, "nosy", shown, when=(1,))
    with pytest.raises(UserCodeFailed, match=r"\['kept', None\]"):
        LocalGame(local_games(str(tmp_path))["nosy-v1"]).act(Action(1))
