"""Each folder beside this file holds a log that a release wrote. They must never be changed."""

import json
import shutil
from pathlib import Path

import pytest

import arc_schema
from events.log import FORMAT_VERSION
from events.migrations import read_event
from tests.kit import runs

# What the release that wrote the log gave: the score, the cost, and the actions of each level.
RELEASED = {
    1: (20.212809917355372, 0, {"maze-v1": [24, 0, 0, 0], "flip-v1": [5, 6, 11, 2]}),
    2: (30, 0.0675485, {"flip-v1": [3, 3, 3, 3], "maze-v1": [12, 0, 0, 0]}),
}


@pytest.fixture(params=range(1, FORMAT_VERSION))
def stored(request, tmp_path):
    source = Path(__file__).with_name(f"format-{request.param}")
    return shutil.copytree(source, tmp_path / "run"), RELEASED[request.param]


def result(source):
    report = arc_schema.score(source)
    actions = {game.game_id: game.level_actions for game in report.games}
    return pytest.approx(report.score), pytest.approx(report.cost), actions


def test_a_released_log_scores_replays_and_exports_as_it_did(stored):
    folder, released = stored
    checked = arc_schema.replay(folder)
    assert checked.ok and len(checked.replayed) == 2
    assert {episode.ending.cause for episode in checked.run.episodes.values()} == {"max_actions"}
    (exported,) = arc_schema.export(folder, "events", "out")
    assert result(folder) == released and result(exported) == released


def test_a_released_log_is_forked_and_resumed(stored):
    folder, _ = stored
    before = arc_schema.read_run(folder).find("maze").timeline
    longer = [{"limits": {"max_actions": 30}}]
    forked = runs.fork(folder, "maze", 5, Path("fork"), longer, "builtin").find("maze")
    resumed = runs.resume(folder, longer, "builtin")

    assert forked.timeline[:6] == before[:6] and forked.steps == 30
    assert resumed.find("maze").timeline[: len(before)] == before
    assert all(episode.steps == 30 or episode.won for episode in resumed.episodes.values())
    assert arc_schema.replay(folder).ok


@pytest.mark.parametrize(
    ("reason", "detail", "cause"),
    [
        ("won", "", "won"),
        ("cancelled", "", "stopped"),
        ("fault", "it broke", "unknown_fault"),
        ("limit", "the run's cost limit was reached", "max_cost"),
        ("limit", "I see no way on", "gave_up"),
    ],
)
def test_an_ending_of_format_1_gets_its_cause(reason, detail, cause):
    body = {"kind": "episode_ended", "reason": reason, "detail": detail}
    assert read_event(json.dumps(body)).cause == cause


@pytest.mark.parametrize(("loaded", "stop"), [(False, "unchecked"), (True, "miss")])
def test_a_check_that_ran_out_of_time_is_no_miss_but_a_step_that_raised_is(loaded, stop):
    mismatch, error = {"step": 3, "causes": ["the model raised"]}, {"message": "no answer"}
    check = {"checked": True, "loaded": loaded, "mismatch": mismatch, "error": error}
    body = {"kind": "step_judged", "step": 3, "check": check, "stop": "miss"}
    verdict = read_event(json.dumps(body))
    assert (verdict.missed, verdict.stop) == (loaded, stop)
