"""Which games and attempts count, and that every report goes by the same rule."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from arc_schema import compare, dataframes, export, score
from arc_schema.reports.comparison_plots import plot
from arc_schema.reports.comparison_tables import print_comparison
from arc_schema.viewer.documents import Documents
from events import types as e
from events.values import GameInfo
from scoring.comparison import Comparison
from tests.comparing.experiments import GAMES, plan, play
from tests.formats import logs

A, B = Path("a"), Path("b")


def start(run, config=None, **fields):
    return logs.append(
        run, e.RUN_STREAM, [e.RunStarted(config=config or {}, packages={}, **fields)]
    )


def means_everywhere(run):
    with Documents(run, run) as documents:
        overview, compared = (json.loads(documents.json(n)) for n in ("0/overview", "comparison"))
    return {
        "score": score(run).score,
        "compare": compare(run).arms[0].mean,
        "dataframes": dataframes(run).games.query("finished and best")["score"].mean(),
        "view": overview["score"],
        "view --compare": compared["arms"][0]["mean"],
    }


@pytest.mark.parametrize("cause", ["player_failed", "max_cost_per_game"])
def test_an_arm_gains_nothing_by_failing_or_overspending_on_a_game(cause):
    play(A, GAMES[0], 100)
    play(A, GAMES[1], 0, cause)
    assert set(means_everywhere(A).values()) == {50}


def test_a_players_own_failure_counts_with_its_score_so_far():
    failure = e.EpisodeEnded.because("player_failed")
    logs.append(B, logs.STREAM, [logs.started(), *logs.play([4], spent=1), failure])
    (game,) = compare(B).plays
    assert (game.status, game.finished) == ("player failed", True)
    assert game.score == pytest.approx(100 / 3)


@pytest.mark.parametrize(("retry", "expected"), [(False, 100), (True, 25)])
def test_every_report_counts_the_same_attempt(retry, expected):
    play(A, GAMES[0], 100)
    play(A, GAMES[0], 25, attempt=2, retry=retry)
    assert set(means_everywhere(A).values()) == {expected}
    result = score(A)
    assert (result.first_attempt_score, result.attempts[0].replaced) == (100, retry)
    assert ("The official scorecard takes a better attempt" in str(result.notes)) == retry
    (card,) = export(A, "scorecard", "cards")
    assert json.loads(card.read_text())["score"] == 100


def test_an_unfinished_arm_shows_where_its_mean_can_end(capsys):
    games = [*GAMES[:2], logs.WALK, GameInfo(game_id="bare")]
    run = start(plan(Path("x"), "ab", 1, games) / "a" / "1", games=games)
    play(run, GAMES[0], 25)
    logs.append(run, logs.STREAM, [logs.started(), *logs.play([4])])
    result = compare("x/a", "x/b")
    begun, waiting = result.arms
    assert (begun.mean, begun.at_most) == (25, 75)
    assert begun.at_least == pytest.approx((25 + 100 / 3) / 3) == score(run).score
    assert (waiting.mean, waiting.at_least, waiting.at_most) == (None, 0, 100)
    print_comparison(result)
    assert "19.44 to 75.00" in capsys.readouterr().out
    print_comparison(compare(play(B, GAMES[0], 25)))
    assert "Can end at" not in capsys.readouterr().out


def test_a_comparison_shows_the_limit_that_a_resume_set():
    for run in (A, B):
        play(start(run, {"limits": {"max_actions": 10}}), GAMES[0], 0)
    resumed = e.RunResumed(config={"limits": {"max_actions": 500}}, packages={})
    logs.append(B, e.RUN_STREAM, [resumed])
    assert compare(A, B).settings == {"limits.max_actions": {"10": ["a"], "500": ["b"]}}


def test_arms_are_told_apart_by_what_one_name_stood_for():
    for run, model_id, effort, off in [(A, "m-1", "high", ()), (B, "m-2", None, ("effort",))]:
        settings = {"model": model_id, "effort": effort, "base_url": f"http://private{run}.invalid"}
        resolved = e.PlayerResolved(model="m", settings=settings, switched_off=off)
        play(start(run, {"profiles": {"m": {"effort": "high"}}}), GAMES[0], 25)
        logs.append(run, "g0@1", [resolved])
    rejection = e.ModelCallFailed(model="m", cause="unsupported", detail="", feature="vision")
    result = compare(A, logs.append(B, "g0@1", [rejection]))
    assert result.settings["profile.model"] == {"m-1": ["a"], "m-2": ["b"]}
    assert result.settings["profile.effort"] == {"high": ["a"], "none": ["b"]}
    assert result.settings["profile.switched_off"] == {"none": ["a"], "effort": ["b"]}
    assert result.settings["rejected_in_play"] == {"none": ["a"], "vision": ["b"]}
    assert "private" not in result.model_dump_json()
    logs.append(A, "g0@1", [e.PlayerResolved(model="m", settings={"model": "m-3"})])
    assert "Not all of a was played with the same profile.model." in compare(A, B).notes


def test_games_whose_sources_differ_are_not_paired():
    for game, (first, second) in zip(GAMES, [("1", "2"), ("1", "1"), ("", "1")], strict=False):
        play(A, game.model_copy(update={"digest": first}), 25)
        play(B, game.model_copy(update={"digest": second}), 100)
    result = compare(A, B)
    assert result.pairs[0].differences == {"g1": 75, "g2": 75}
    assert "Not paired between a and b, as the game's source differs: g0." in result.notes
    assert "The game's source is not the same in every attempt: g0." in score(A, B).notes


def test_a_run_that_is_moved_out_of_its_experiment_keeps_its_arm_and_trial():
    for name, arm, trial, points in [
        ("p", "full", 1, 100),
        ("q", "full", 2, 25),
        ("r", "no", 1, 0),
    ]:
        play(start(Path(name), arm=arm, trial=trial), GAMES[0], points)
    assert [(arm.name, arm.mean) for arm in compare(*"pqr").arms] == [("full", 62.5), ("no", 0)]
    assert dataframes("q").games[["run", "arm", "trial"]].to_numpy().tolist() == [["q", "full", 2]]
    assert [(attempt.arm, attempt.trial) for attempt in score("q").attempts] == [("full", 2)]
    assert [arm.name for arm in compare("p", "q").arms] == ["p", "q"]
    shutil.copytree("p", "s")
    assert [arm.name for arm in compare(*"prs").arms] == ["p", "r", "s"]


def test_two_viewed_runs_are_the_same_comparison_as_two_arms():
    for game, (first, second) in zip(GAMES, [(100, 25), (25, 100), (0, 16)], strict=False):
        play(Path("A"), game, first)
        play(Path("B"), game, second)
    with Documents("A", "B") as documents:
        viewed = Comparison.model_validate_json(documents.json("comparison"))
    # Only `compare` reads every frame, which the split needs.
    split = {rows: {"__all__": {"split"}} for rows in ("arms", "plays")}
    assert viewed.model_dump(exclude=split) == compare("A", "B").model_dump(exclude=split)


def test_baselines_from_a_file_are_not_called_human():
    Path("mine.json").write_text('{"g0": [3]}')
    play(A, GAMES[0], 25)
    report, result = score(A, baselines="mine.json"), compare(A, baselines="mine.json", output="o")
    assert report.games[0].baseline_kind == "given"
    assert report.notes == [
        "Scored against baselines from a file, so this is human RHAE only if those are human: g0."
    ]
    assert result.not_human and report.notes[0] in result.notes
    assert "RHAE" not in plot(result, "actions").axes[0].get_ylabel()
    for table in ("arms", "games"):
        (row,) = csv.DictReader(Path(f"o/{table}.csv").read_text().splitlines())
        assert row["baseline_kind"] == "given"


def test_an_exported_scorecard_remembers_that_its_baselines_were_given():
    play(A, GAMES[0].model_copy(update={"baseline_kind": "given"}), 25)
    assert score(*export(A, "scorecard", "cards")).games[0].baseline_kind == "given"
