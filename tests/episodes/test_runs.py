import json
import shutil

import pytest

from arc_common.errors import BadInput
from arc_games.catalogue import BUNDLED
from events.run import read_run
from scoring.report import report
from tests.kit.worlds import MAZE, all_actions, exact_model
from tests.support.scripted import code, commit

EXACT = exact_model("maze")


def run_file(path, game_id, actions):
    path.write_text(json.dumps({"game_id": game_id, "actions": actions}))
    return f"playback:{path}"


def test_playback_sends_what_was_recorded_but_never_wipes_the_game(play, tmp_path):
    actions = ["0", "5", *MAZE[0], "0", "2", "0", "0", *all_actions("maze-v1")[27:], "1", "1"]
    run = play(model=run_file(tmp_path / "maze.json", "maze-v1", actions))
    (score,) = report([run]).games
    assert (score.ending, score.resets, score.level_actions) == ("won", 1, [28, 44, 31, 46])


def test_the_log_alone_gives_the_same_projections(script, tmp_path):
    episode, _ = script(code(EXACT), ("write_notes", {"text": "n"}), commit(*MAZE[0]))
    (tmp_path / "bare").mkdir()
    shutil.copy(tmp_path / "run" / "events.db", tmp_path / "bare")
    assert read_run(tmp_path / "bare").find("maze") == episode


@pytest.mark.parametrize(
    ("limits", "steps", "detail"),
    [
        ({"max_actions": 30}, 30, "limit of 30 actions"),
        ({"level_action_multiple": 0.1}, 6, "the level's action limit"),
        ({"max_deliberations": 1}, 27, "limit of 1 deliberations"),
        ({"max_seconds": 1e-9}, 0, "time limit"),
    ],
)
def test_a_limit_ends_the_episode_with_its_score_kept(script, limits, steps, detail):
    episode, _ = script(code(EXACT), commit(*MAZE[0]), commit(*MAZE[1]), limits=limits)
    assert (episode.ending.reason, episode.steps) == ("limit", steps)
    assert [episode.ending.cause] == list(limits)
    assert detail in episode.ending.detail and episode.level == (steps >= 27)


def test_endless_calls_end_the_episode(script):
    episode, answers = script(*[("inspect", {})] * 9, limits={"max_calls_per_deliberation": 4})
    assert "without a commit" in episode.ending.detail and len(answers) == 5


def test_one_games_fault_ends_only_that_game(play, tmp_path):
    games = shutil.copytree(BUNDLED, tmp_path / "games")
    with (games / "push" / "v1" / "push.py").open("a") as source:
        source.write(
            "\nPush.step = lambda s: 1 / 0 if s.action.id.value else s.complete_action()\n"
        )
    (tmp_path / "scripts").mkdir()
    for game_id in ("push-v1", "flip-v1"):
        run_file(tmp_path / "scripts" / f"{game_id}.json", game_id, all_actions(game_id))
    run = play(games_dir=str(games), model=f"playback:{tmp_path / 'scripts'}")
    assert run.find("flip").ending.reason == "won"
    assert run.find("push").ending.reason == "fault"
    assert "failed at step 1" in run.find("push").ending.detail


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"games": ["chess"]}, "unknown game 'chess'"),
        ({"games_dir": "nowhere"}, "no such folder"),
        ({"model": "oracle"}, "unknown model"),
        ({"model": "plugin:no.such:Thing"}, "cannot load"),
        ({"model": "playback:none.json"}, "none.json"),
        ({"game_models": {"chess": "external"}}, "no game begins with 'chess'"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(play, tmp_path, config, cause):
    with pytest.raises(BadInput, match=cause):
        play(**config)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "text", ["{", '{"game_id": "../up"}', '{"game_id": "a", "baseline_actions": ["x"]}']
)
def test_broken_metadata_is_named(play, tmp_path, text):
    (tmp_path / "games").mkdir()
    (tmp_path / "games" / "metadata.json").write_text(text)
    with pytest.raises(BadInput, match=r"metadata\.json"):
        play(games_dir="games")


def test_a_folder_that_holds_a_run_is_not_overwritten(script, play, tmp_path):
    script(commit("4"))
    before = (tmp_path / "run" / "events.db").read_bytes()
    with pytest.raises(BadInput, match="already holds a run"):
        play()
    assert (tmp_path / "run" / "events.db").read_bytes() == before


def test_without_a_sandbox_a_models_code_runs_only_unconfined(script, monkeypatch):
    for module in ("arc_schema.runs.preflight", "worldmodel.host.pool"):
        monkeypatch.setattr(f"{module}.obstacle", lambda: "this test says so")
    with pytest.raises(BadInput, match="give --unconfined"):
        script(code(EXACT))
    assert script(code(EXACT), sandbox={"unconfined": True})[0].untested
