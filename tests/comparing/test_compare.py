import csv
import json
from pathlib import Path

import pytest
from structlog.testing import capture_logs
from typer.testing import CliRunner

import arc_schema
from arc_schema import BadInput, compare
from arc_schema.cli.app import app
from arc_schema.reports.comparison_plots import plot
from arc_schema.runs.run_lock import locked
from events import types as e
from events.values import GameInfo, Policy, UserCode
from tests.comparing.experiments import GAMES, plan, play
from tests.formats import logs

A, B = Path("a"), Path("b")


def command(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_an_experiment_gives_its_arms_and_their_paired_difference(experiment):
    result = json.loads(command("compare", experiment, "--json"))
    plain, full = result["arms"]
    assert [(arm["name"], arm["mean"], arm["n"]) for arm in (plain, full)] == [
        ("plain", 14.5, 8),
        ("full", 81.25, 8),
    ]
    assert 0 < plain["low"] < 14.5 < plain["high"] < full["low"] < 81.25 < full["high"] <= 100
    totals = ("finished", "levels_completed", "actions", "tool_calls", "tokens", "cost")
    assert [plain[name] for name in totals] == [15, 15, 102, 15, 1500, 3.75]
    (pair,) = result["pairs"]
    assert (pair["a"], pair["b"], pair["difference"], pair["n"]) == ("plain", "full", 66.75, 8)
    assert (pair["low"], pair["high"]) == pytest.approx((47.6, 85.9), abs=1)
    assert pair["verdict"] == "full scores higher"
    assert result["settings"] == {"planner": {"false": ["plain"], "true": ["full"]}}
    assert result["notes"] == [
        "Unfinished and left out, in plain/2 (stopped): g7.",
        "The unfinished games cost a further $0.25.",
    ]

    folder = experiment / "comparison"
    assert [row["mean"] for row in rows(folder / "arms.csv")] == ["14.5", "81.25"]
    assert [row["difference"] for row in rows(folder / "pairs.csv")] == ["66.75"]
    assert [row["score"] for row in rows(folder / "games.csv")[14:17]] == ["4.0", "", "100.0"]
    page = (folder / "comparison.md").read_text()
    assert "| full minus plain | +66.75 |" in page
    for spent in ("actions", "cost"):
        assert f"(score-against-{spent}.png)" in page
        assert (folder / f"score-against-{spent}.png").read_bytes().startswith(b"\x89PNG")

    (folder / "comparison.md").write_text("old")
    lines = [" ".join(line.split()) for line in command("compare", experiment).splitlines()]
    assert (folder / "comparison.md").read_text() == page
    assert lines[2].startswith("full 81.25 ")
    assert lines[2].endswith(" 81.25 to 81.25 8 16/16 16/16 40 16 1,600 $8.00")
    assert "planner false plain" in lines


def test_arms_and_trials_can_be_named_one_by_one(experiment):
    arms = compare(experiment / "full", experiment / "plain")
    assert [(pair.a, pair.b, pair.difference) for pair in arms.pairs] == [("full", "plain", -66.75)]
    trials = compare(experiment / "full" / "1", experiment / "full" / "2" / "events.db")
    assert [(arm.name, arm.mean) for arm in trials.arms] == [("full/1", 100), ("full/2", 62.5)]
    assert trials.notes == ["These arms' logs show the same player and settings: full/1, full/2."]


def test_score_takes_an_experiment_as_its_runs_and_points_to_compare(experiment):
    result = arc_schema.score(experiment)
    assert len(result.attempts) == 32
    assert "across 4 runs" in result.notes[-1] and "arc-schema compare" in result.notes[-1]
    assert arc_schema.score(experiment / "plain").attempts[0].run == str(experiment / "plain" / "1")


def test_pairing_shows_a_small_gain_on_games_that_differ_widely():
    for number, baseline in enumerate(range(3, 11)):
        game = GameInfo(game_id=f"g{number}", baselines=(baseline,))
        logs.write_play(A, [11], game=game)
        logs.write_play(B, [10], game=game)
    result = compare(A, B)
    assert result.arms[1].low < result.arms[0].mean
    assert result.pairs[0].verdict == "b scores higher"


def test_a_difference_within_chance_says_so():
    for game, (first, second) in zip(GAMES, [(100, 25), (25, 100), (0, 16)], strict=False):
        play(A, game, first)
        play(B, game, second)
    printed = command("compare", A, B)
    assert "+5.33" in printed and "cannot be told from zero" in printed
    assert "With fewer than 8 games" in printed
    assert sorted(Path().iterdir()) == [A, B]


def test_unfinished_and_damaged_games_are_named_and_never_losses():
    folder = plan(Path("x"), "abcd", 1, GAMES)
    a, b, c = (folder / arm / "1" for arm in "abc")
    causes = ["killed", "stopped", "provider_unavailable", "game_failed", "max_cost", "max_actions"]
    for game, cause in zip(GAMES, causes, strict=False):
        play(a, game, 0, cause)
        play(b, game, 100)
    play(a, GAMES[6], 100, "stopped")  # The stop came after the winning action.
    logs.damage(play(b, GAMES[6], 100), position=47)
    c.mkdir(parents=True)
    (c / "events.db").write_text("not a database, though long enough to be taken for one")
    result = compare(a.parent, b.parent, c.parent, folder / "d")
    assert [(arm.mean, arm.n) for arm in result.arms] == [(50, 2), (100, 6), (None, 0), (None, 0)]
    assert [(pair.difference, pair.n) for pair in result.pairs[:2]] == [(100, 1), (None, 0)]
    assert result.pairs[1].verdict == "no game has a score in both"
    notes = "\n".join(result.notes)
    for words in [
        *("a/1 (stopped): g0.", "a/1 (cancelled): g1.", "a/1 (fault): g2, g3."),
        *("a/1 (out of money): g4.", "a/1 (not started): g7.", "b/1 (damaged): g6, g7."),
        *("b/1: events.db: event 47 is damaged", "c/1 (damaged): g0, g1", "d/1 (not started): g0"),
        "The arms' means cover different games",
    ]:
        assert words in notes
    with locked(a):
        assert compare(a).plays[0].status == "in progress"


def test_the_best_attempt_counts_unless_the_user_retried_it():
    for run, retry in [(A, False), (B, True)]:
        play(run, GAMES[0], 100)
        play(run, GAMES[0], 25, attempt=2, retry=retry)
    result = compare(A, B)
    assert [(arm.mean, arm.cost) for arm in result.arms] == [(100, 1), (25, 1)]
    play(A, GAMES[0], 0, "killed", attempt=3)
    assert compare(A).arms[0].mean is None


def test_arms_are_told_apart_by_prompts_tools_modules_and_limits():
    def code(version):
        return (UserCode(name="mine", version=version),)

    opening = "Look closely. " * 10
    for run, version, limit in [(A, "1", 10), (B, "2", 20)]:
        profile = {"effort": "low", "base_url": f"http://private{version}.invalid"}
        config = {"limits": {"max_actions": limit}, "profiles": {"m": profile}, "seed": limit}
        logs.append(run, e.RUN_STREAM, [e.RunStarted(config=config, packages={})])
        added = {"extra_tools": code(version), "modules": code(version)}
        removed = ("run_bfs",) if run == A else ()
        play(run, GAMES[0], 0, system_prompt=opening + version, removed_tools=removed, **added)
    result = compare(A, B)
    assert result.settings.keys() == {
        *("system_prompt", "extra_tools", "removed_tools", "modules"),
        *("limits.max_actions", "profile.base_url"),
    }
    assert result.settings["modules"] == {"mine (1)": ["a"], "mine (2)": ["b"]}
    assert "private" not in result.model_dump_json()
    logs.append(A, "g0@1", [e.EpisodeResumed(policy=Policy(system_prompt="Another."))])
    assert "Not all of a was played with the same system_prompt," in str(compare(A, B).notes)


def test_arms_are_told_apart_by_a_coding_agents_arguments():
    arguments = ["--effort", "max", "--settings", "/home/private/settings.json"]
    for run, agents in [(A, {}), (B, {"claude-code": {"arguments": arguments}})]:
        logs.append(
            run, e.RUN_STREAM, [e.RunStarted(config={"coding_agents": agents}, packages={})]
        )
        play(run, GAMES[0], 0, model="claude-code:opus")
        resolved = e.PlayerResolved(
            model="claude-code:opus", settings=agents.get("claude-code", {})
        )
        logs.append(run, "g0@1", [resolved])
    result = compare(A, B)
    default, changed = result.settings["claude-code.arguments"]
    assert default == "none" and changed.startswith("--effort max --settings sha256:")
    assert "private" not in result.model_dump_json()


def test_baselines_are_checked_and_a_scorecard_can_be_an_arm():
    made = GameInfo(game_id="made", baselines=(2,), baseline_kind="reference")
    play(play(A, made, 25), GameInfo(game_id="bare"), 100)
    play(B, made.model_copy(update={"baselines": (4,)}), 25)
    (card,) = arc_schema.export(B, "scorecard", "cards")
    result = compare(A, card)
    assert [(arm.mean, arm.n, arm.finished) for arm in result.arms] == [(25, 1, 2), (100, 1, 1)]
    for words in ("not human RHAE: made.", "no score: bare.", "--baselines replaces: made."):
        assert words in str(result.notes)
    assert "not human RHAE" in plot(result, "actions").axes[0].get_ylabel()
    Path("human.csv").write_text("game,level1\nmade,3\n")
    assert compare(A, card, baselines="human.csv").pairs[0].difference == 0


def test_names_stay_text_and_a_plot_says_what_it_leaves_out():
    name = "=1+1 | <b>$\\x$\x1b"
    play(Path(name), GAMES[0], 25, cost=None)
    play(B, GAMES[0], 100)
    result = compare(name, B, output="out")
    assert rows(Path("out/arms.csv"))[0]["name"].startswith("'=1+1")
    assert "| =1+1 \\| \\<b\\>\\$\\\\x\\$\\\\u001b |" in Path("out/comparison.md").read_text()
    assert "\x1b" not in command("compare", name, B)
    figure = plot(result, "cost")
    assert figure.axes[0].get_legend().get_texts()[0].get_text().endswith("(no known price)")
    assert figure.axes[0].containers[1].lines[0].get_xydata().tolist() == [[0.5, 100]]
    with pytest.raises(BadInput, match="never overwritten"):
        compare(B, output="out")


def test_an_experiment_that_cannot_be_written_to_is_still_compared():
    play(plan(Path("x"), "a", 1, GAMES[:1]) / "a" / "1", GAMES[0], 25)
    Path("x/comparison").write_text("mine")
    with capture_logs() as logged:
        assert compare("x").arms[0].mean == 25
    assert "Name another folder with -o" in logged[0]["event"]


@pytest.mark.parametrize(
    ("sources", "words"),
    [([], "name an experiment"), (["a", "./a"], "named twice"), (["a", "typo"], "typo: No such")],
)
def test_bad_sources_are_refused(sources, words):
    play(A, GAMES[0], 25)
    with pytest.raises(BadInput, match=words):
        compare(*sources)
