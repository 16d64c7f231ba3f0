import json
import sqlite3
from pathlib import Path

import pytest

from arc_common.errors import BadInput
from arc_schema.reports.scores import score
from events import types as e
from events.run import read_run
from events.values import GameInfo, Policy, Usage
from scoring.report import report
from tests.formats import logs

DATA = Path(__file__).parents[3] / "shared" / "data"


@pytest.mark.skipif(not DATA.is_dir(), reason="../shared is absent")
def test_the_15_recordings_give_the_official_scorecards():
    games = score(*(DATA / "recordings").iterdir(), baselines=DATA / "baselines.json").games
    official = [json.loads(file.read_text()) for file in sorted(DATA.glob("runs/model/*.json"))]
    assert len(games) == 15
    for game, run in zip(games, official, strict=True):
        expected = run["expected"] | {"score": pytest.approx(run["expected"]["score"], abs=1e-9)}
        assert game.game_id == run["game_id"]
        assert game.model_dump(include=set(expected)) == expected


def test_the_quick_reading_gives_the_report_of_the_whole_log(tmp_path):
    run = logs.write_story(tmp_path)
    assert score(run) == report([read_run(run)])
    (game,) = score(run).games
    assert (game.actions, game.resets, game.level_actions, game.cost) == (9, 1, [4, 5], 0.25)


def test_first_attempt_and_best_of_stand_side_by_side(tmp_path):
    logs.write_play(tmp_path, [8, 12])
    logs.write_play(tmp_path, [4, 6], attempt=2)
    logs.write_play(tmp_path, [4], spent=3, attempt=3)
    result = score(tmp_path)
    assert (result.first_attempt_score, result.score) == (25, 100)
    assert (result.games[0].attempt, result.games[0].origin) == (2, "retry")
    assert result.attempts[2].level_actions == [4, 3]
    assert [attempt.cause for attempt in result.attempts] == ["won", "won", "gave_up"]


def test_both_rule_sets(tmp_path):
    logs.write_play(tmp_path, [8, 3])
    assert score(tmp_path).score == pytest.approx(85)
    assert score(tmp_path, rules="launch").score == pytest.approx(75)
    with pytest.raises(BadInput, match="unknown rules"):
        score(tmp_path, rules="other")


def test_an_unreached_game_counts_as_zero_and_one_without_a_baseline_not_at_all(tmp_path):
    games = (logs.WALK, GameInfo(game_id="later", baselines=(3,)), GameInfo(game_id="unknown"))
    logs.append(tmp_path, e.RUN_STREAM, [e.RunStarted(config={}, packages={}, games=games)])
    logs.write_play(tmp_path, [4, 6])
    logs.write_play(tmp_path, [2], game=games[2])
    result = score(tmp_path)
    assert [game.score for game in result.games] == [0, None, 100]
    assert result.score == 50
    assert result.notes == ["No usable baseline, so no score: unknown."]


def test_a_fork_is_no_first_attempt_and_an_unpriced_call_makes_the_cost_unknown(tmp_path):
    fork = e.EpisodeForked(parent_run="p", parent_stream="s", step=0, model="m", policy=Policy())
    opening, *steps = logs.play([4, 6])
    reply = e.ModelReplied(model="m", output=(), usage=Usage(input=7))
    logs.append(tmp_path, logs.STREAM, [logs.started(), opening, fork, reply, *steps])
    result = score(tmp_path)
    assert (result.score, result.first_attempt_score, result.cost) == (100, None, None)


@pytest.mark.parametrize("body", ["{}", "not JSON"])
def test_a_damaged_log_is_scored_up_to_the_damage(tmp_path, body):
    logs.write_play(tmp_path, [4, 6])
    database = sqlite3.connect(tmp_path / "events.db", isolation_level=None)
    database.execute("DROP TRIGGER no_update")
    database.execute("UPDATE events SET body = ? WHERE position = 8", [body])
    database.close()
    result = score(tmp_path)
    assert (result.games[0].actions, result.games[0].ending) == (5, None)
    assert "event 8 is damaged" in result.notes[0]
