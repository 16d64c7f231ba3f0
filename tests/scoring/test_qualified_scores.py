"""Scores that would mislead are withheld, or come with a note."""

import csv
import json
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from arc_schema.formats.exporting import export
from arc_schema.reports.score_tables import print_csv, print_report
from arc_schema.reports.scores import score
from events.values import GameInfo
from tests.formats import logs, samples

MADE = GameInfo(game_id="made", baselines=(4, 6), baseline_kind="reference")


def csv_rows(report, capsys):
    print_csv(report)
    return list(csv.DictReader(capsys.readouterr().out.splitlines()))


def test_baselines_that_do_not_cover_the_levels_give_counts_and_no_score(tmp_path):
    start = logs.started(GameInfo(game_id="five", baselines=(15,)))
    logs.append(tmp_path, "five@1", [start, *logs.play([3], spent=2, win_levels=5)])
    result = score(logs.write_play(tmp_path, [8, 12]))
    five = result.games[0]
    assert (five.score, five.levels, five.level_actions, result.score) == (None, 5, [3, 2], 25)
    assert result.notes == ["The baselines do not cover every level, so no score: five."]


def test_spare_baselines_are_noted(tmp_path):
    logs.append(tmp_path, logs.STREAM, [logs.started(), *logs.play([4], win_levels=1)])
    assert "more baselines than levels" in score(tmp_path).notes[0]


@pytest.mark.parametrize(("baselines", "expected"), [((3,) * 4, 30), ((), None)])
def test_a_jump_charges_no_level_for_later_actions(tmp_path, baselines, expected):
    steps = [logs.frame(n, level=min(n // 3 * 2, 4), win_levels=4) for n in range(41)]
    logs.append(tmp_path, "j@1", [logs.started(GameInfo(game_id="j", baselines=baselines)), *steps])
    result = score(tmp_path)
    assert (result.games[0].level_actions, result.score) == ([3, 0, 3, 0], expected)
    assert "One action cleared several levels" in result.notes[-1]


def test_a_report_says_that_a_reference_score_is_not_human_rhae(tmp_path, capsys):
    run = logs.write_play(tmp_path / "run", [4, 6], game=MADE)
    (tmp_path / "same.json").write_text('{"made": [4, 6]}')
    for result in (score(run), score(run, baselines=tmp_path / "same.json")):
        print_report(result)
        assert "not human RHAE: made." in capsys.readouterr().out
        assert {row["baseline_kind"] for row in csv_rows(result, capsys)} == {"reference"}


@pytest.mark.parametrize(
    ("format", "words"),
    [
        ("scorecard", "not human RHAE"),
        ("recording", None),
        ("events", '"baseline_kind":"reference"'),
    ],
)
def test_every_export_says_so_too(tmp_path, format, words):
    with capture_logs() as logged:
        (made,) = export(logs.write_play(tmp_path / "a", [4], game=MADE), format, tmp_path / "a")
        (human,) = export(logs.write_play(tmp_path / "b", [4]), format, tmp_path / "b")
    if words:
        assert words in made.read_text() and words not in human.read_text()
    assert ["not human RHAE" in entry["event"] for entry in logged] == [True]
    assert score(made).games[0].actions == 4


def test_several_runs_are_named_in_every_row(capsys):
    slow, fast = logs.write_play(Path("slow"), [8, 12]), logs.write_play(Path("fast"), [4, 6])
    result = score(slow, fast)
    assert [(attempt.run, attempt.score) for attempt in result.attempts] == [
        ("slow", 25),
        ("fast", 100),
    ]
    assert json.loads(result.model_dump_json())["games"][0]["run"] == "fast"
    assert "across 2 runs" in result.notes[0] and "arc-schema compare" in result.notes[0]
    assert [row["run"] for row in csv_rows(result, capsys)] == ["slow", "slow", "fast", "fast"]
    print_report(result)
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[1:3]]
    assert [(row[1], row[-2]) for row in rows] == [("slow", "25.00"), ("fast", "100.00")]


def test_each_folder_of_recordings_is_a_run():
    for name in "ab":
        Path(name).mkdir()
        samples.write_lines(Path(name, "play.jsonl"), samples.recording())
    assert [attempt.run for attempt in score("a", "b").attempts] == ["a", "b"]
    loose = score("a/play.jsonl", "b/play.jsonl").attempts
    assert [(attempt.run, attempt.attempt) for attempt in loose] == [(None, 1), (None, 2)]
