"""Worlds with other metrics than RHAE, alone and mixed."""

import csv
import json
from pathlib import Path

import pytest

from arc_schema import BadInput, compare, dataframes, export, import_files, score
from arc_schema.reports.comparison_plots import plot
from arc_schema.reports.comparison_tables import print_comparison
from arc_schema.reports.score_tables import print_csv, print_report
from arc_schema.runs.fallback import is_due
from configs.schema import Config, Fallback
from events import types as e
from events.run import read_run
from events.values import GameInfo
from events.worlds import World
from tests.comparing import experiments
from tests.formats import logs

A, B = Path("a"), Path("b")
STATES = {"won": "WIN", "lost": "GAME_OVER", "out_of_time": "OUT_OF_TIME"}


def game(name, metric="return", ends=None, seed=None, **fields):
    world = World(actions=("a", "b", "c", "go"), metric=metric, metric_range=ends)
    found = GameInfo(game_id=name, world=world, **fields)
    return found if seed is None else found.seeded(seed)


def earn(run, info, *rewards, cause="won", attempt=1):
    steps = [logs.frame(0, win_levels=1)]
    for number, reward in enumerate(rewards, 1):
        state = STATES.get(cause, "NOT_FINISHED") if number == len(rewards) else "NOT_FINISHED"
        step = logs.frame(number, level=int(state == "WIN"), state=state, win_levels=1)
        steps.append(step.model_copy(update={"reward": reward}))
    ending = [e.EpisodeEnded.because(cause)] if cause else []
    events = [logs.started(info, attempt), *steps, *ending]
    return logs.append(run, e.stream_name(info.game_id, attempt), events)


def test_a_world_of_ones_own_is_scored_exported_and_imported(play):
    Path("plan.json").write_text(json.dumps({"game_id": "ledge", "actions": [1, 1]}))
    play(environment="examples.own_world:Ledges", model="playback:plan.json", seeds=[5])
    result = score("run")
    (row,) = result.games
    assert (result.score, row.metric.label, row.seed) == (1, "return (0 to 2)", 5)
    assert result.notes == []
    steps = dataframes("run").steps[["action_name", "message", "reward", "base_id", "seed"]]
    assert steps.to_numpy().tolist()[1] == ["left", "1 left", 1, "ledge", 5]
    (events,) = export("run", "events", "out")
    assert score(events) == result == score(import_files(events, "again"))
    assert logs.events_of(Path("again")) == logs.events_of(Path("run"))
    for format in ("recording", "scorecard"):
        with pytest.raises(BadInput, match=r"another world: ledge\.seed5\. The formats events"):
            export("run", format, format)
        assert not [*Path(format).glob("*")]


def test_different_metrics_are_never_averaged(capsys):
    for run, gain in [(A, 0), (B, 1)]:
        experiments.play(run, experiments.GAMES[0], 100 if gain else 25)
        earn(run, game("taxi", ends=(-200, 20)), -10, gain)
        earn(run, game("grid", ends=(0, 1)), 0.5 * gain)
        earn(run, game("door", "success"), None, cause="won" if gain else "lost")
    labels = ["RHAE", "return (-200 to 20)", "return (0 to 1)", "success"]
    result = score(B)
    assert (result.score, result.first_attempt_score) == (None, None)
    assert [(m.metric.label, m.score) for m in result.metrics] == [
        *zip(labels, [100, -9, 0.5, 1], strict=True)
    ]
    print_report(result)
    assert capsys.readouterr().out.count("Total") == 4
    print_csv(result)
    assert {row["metric"] for row in csv.DictReader(capsys.readouterr().out.split("\n"))} == {
        *labels
    }
    compared = compare(A, B, output="out")
    assert [pair.difference for pair in compared.pairs] == [75, 1, 0.5, 1]
    assert [axes.get_ylabel() for axes in plot(compared, "actions").axes] == labels
    pairs = csv.DictReader(Path("out/pairs.csv").read_text().splitlines())
    assert [row["metric"] for row in pairs] == labels
    assert dataframes(A).games.groupby("metric")["score"].mean().tolist() == [25, -10, 0, 0]


@pytest.mark.parametrize(("cause", "status"), [("lost", "lost"), ("out_of_time", "out of time")])
def test_an_ending_by_the_world_is_a_finished_result(cause, status):
    result = compare(earn(A, game("cliff"), -1, -100, cause=cause))
    assert [(p.status, p.finished, p.score) for p in result.plays] == [(status, True, -101)]
    assert "Cut short" not in str(result.notes)


def test_the_seeds_of_a_lone_game_are_its_sample_and_are_paired():
    for seed in range(8):
        earn(A, game("grid", seed=seed), 10 * seed)
        earn(B, game("grid", seed=seed + 1), 10 * (seed + 1) + 1 + seed % 2)
    (pair,) = compare(A, B).pairs
    assert (pair.unit, pair.n, pair.verdict) == ("seed", 7, "b scores higher")
    assert pair.difference == pytest.approx(10 / 7)


def test_among_several_games_the_seeds_of_one_count_once():
    for seed in range(9):
        earn(A, game("easy", seed=seed), 10)
    (arm,) = compare(earn(A, game("hard", seed=0), 0)).arms
    assert (arm.unit, arm.n, arm.mean, score(A).score) == ("game", 2, 5, 5)
    assert arm.low < 0 and arm.high > 10


@pytest.mark.parametrize(
    ("ends", "expected", "words"),
    [
        ((-20, 10), (-12, 3), "-12.00 to 3.00"),
        ((None, 0), (None, -2), "at most -2.00"),
        (None, (None, None), "unbounded"),
    ],
)
def test_an_unfinished_return_can_still_fall(ends, expected, words, capsys):
    games = [game("taxi", ends=ends, seed=seed) for seed in (1, 2)]
    run = experiments.plan(Path("x"), "ab", 1, games) / "a" / "1"
    result = compare(earn(earn(run, games[0], -4), games[1], -1, cause=None).parents[1])
    begun, waiting = result.arms
    assert (begun.at_least, begun.at_most) == expected
    assert (waiting.metric, waiting.at_least) == (begun.metric, ends and ends[0])
    assert (begun.low is None) == (expected[0] is None)
    assert "Cut short in a world where steps can cost" in str(result.notes)
    print_comparison(result)
    assert words in capsys.readouterr().out


def test_an_attempt_that_has_barely_begun_does_not_beat_a_finished_return():
    earn(A, game("taxi"), -50)
    assert score(earn(A, game("taxi"), -1, cause=None, attempt=2)).score == -50


def test_any_world_with_baselines_has_an_rhae():
    earn(A, game("push", "rhae", baselines=(1,)), None, None)
    earn(B, game("push", "success", seed=3), None, None)
    Path("mine.json").write_text('{"push": [1]}')
    assert (score(A).score, score(B).score, score(B, baselines="mine.json").score) == (25, 1, 25)


@pytest.mark.parametrize(
    ("info", "reward", "cause", "due"),
    [
        (game("g", "success"), 0, "won", False),
        (game("g", "success"), 0, "lost", True),
        (game("g", ends=(0, 1)), 0.9, "won", False),
        (game("g", ends=(0, 1)), 0.7, "won", True),
        (game("g", ends=(-2000, 20)), -200, "out_of_time", True),
        (game("g"), -13, "won", False),
    ],
)
def test_the_fallbacks_mark_is_a_share_of_the_worlds_own_range(info, reward, cause, due):
    first = read_run(earn(A, info, reward, cause=cause)).find("g")
    assert is_due(Config(fallback=Fallback(model="builtin")), first) == due
