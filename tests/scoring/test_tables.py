import csv
import json
import sys

import pytest
from typer.testing import CliRunner

from arc_agent.progress import Progress
from arc_schema import export
from arc_schema.cli.app import app
from arc_schema.cli.progress import progress
from arc_schema.control.steering import EpisodeStatus, Status
from arc_schema.reports.score_tables import print_csv, print_report
from arc_schema.reports.scores import score
from arc_schema.reports.table_printer import table_lines
from events import types as e
from events.values import GameInfo
from tests.formats import logs


def test_the_plain_table_has_one_unwrapped_line_a_game(tmp_path, capsys):
    logs.write_play(tmp_path, [8], spent=1)
    logs.write_play(tmp_path, [4], spent=2, attempt=2, detail="word " * 40 + "end")
    print_report(score(tmp_path))
    heading, game, total, caption = capsys.readouterr().out.splitlines()
    assert "Cost" not in heading
    assert " ".join(game.split()).startswith("walk-v1 builtin 1/2 6 2 (retry) 8.33 33.33 limit:")
    assert game.endswith("word end")
    assert total.split() == ["Total", "1/2", "6", "8.33", "33.33"]
    assert "current rules" in caption


def test_tokens_and_cost_show_where_there_are_any(tmp_path, capsys):
    print_report(score(logs.write_story(tmp_path)))
    assert capsys.readouterr().out.splitlines()[2].split()[-2:] == ["1,200", "$0.25"]


@pytest.mark.parametrize("terminal", [False, True])
def test_ids_and_details_stay_text(tmp_path, capsys, monkeypatch, terminal):
    logs.write_play(tmp_path, [1], game=GameInfo(game_id="[red]a[/b]"), detail="\x1b[2Jgone")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    monkeypatch.setenv("COLUMNS", "200")
    print_report(score(tmp_path))
    printed = capsys.readouterr().out
    assert printed.count("[red]a[/b]") == 2
    assert "\x1b[2J" not in printed


def test_a_narrow_terminal_loses_nothing(tmp_path, capsys, monkeypatch):
    model, detail = "anthropic:" + "m" * 30, "the limit of " + "9" * 40
    logs.write_play(tmp_path, [4], model=model, detail=detail)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    print_report(score(tmp_path))
    lines = capsys.readouterr().out.splitlines()
    assert ["walk-v1", "1/2", "4", "1", "33.33", "33.33", "limit"] in map(str.split, lines)
    assert {f"walk-v1: {detail}", f"Played by {model}: walk-v1."} <= set(lines)


def test_csv_has_a_row_a_level_and_no_formula(tmp_path, capsys):
    game = GameInfo(game_id='=CMD("a,b")', baselines=(4, 6))
    logs.write_play(tmp_path, [8], spent=1, game=game, model="@m")
    logs.write_play(tmp_path, [4, 12], game=game, attempt=2, model="@m")
    print_csv(score(tmp_path))
    _, *rows = csv.reader(capsys.readouterr().out.splitlines())
    assert {(row[0], row[2]) for row in rows} == {('\'=CMD("a,b")', "'@m")}
    assert [[row[1], *row[3:10]] for row in rows] == [
        ["1", "1", "1", "8", "4", "25.0", "8.333333", "0"],
        ["1", "2", "0", "1", "6", "0.0", "8.333333", "0"],
        ["2", "1", "1", "4", "4", "100.0", "50.0", "1"],
        ["2", "2", "1", "12", "6", "25.0", "50.0", "1"],
    ]


def test_a_swap_and_back_shows_each_turn(tmp_path, capsys):
    swaps = [e.ModelSwapped(model=model, reason="request") for model in "bba"]
    logs.append(tmp_path, logs.STREAM, [logs.started(model="a"), *swaps])
    print_report(score(tmp_path))
    assert " a > b > a " in capsys.readouterr().out


def test_a_table_lines_up_wide_text_and_keeps_each_row_on_its_line():
    rows = [{"Game": "迷路", "Actions": "7"}, {"Game": "a\nb\x07"}]
    assert table_lines(rows, ["Actions"]) == [
        "Game       Actions",
        "迷路             7",
        r"a b\u0007",
    ]
    assert table_lines([]) == []


def test_no_output_of_a_report_holds_a_control_character(tmp_path, capsys):
    text = "\x1b]0;title\x07\x9b2J"
    game = GameInfo(game_id=f"g{text}", baselines=(1,))
    run = logs.write_play(tmp_path / "run", [1], game=game, model=text, detail=text)
    logs.append(run, f"g{text}@1", [e.CodeRevised(revision=1, source=text)])
    commands = [["score"], ["score", "--csv"], ["score", "--json"], ["compare", "--json"]]
    outputs = [CliRunner().invoke(app, [*words, str(run)]).stdout for words in commands]
    outputs += [file.read_text() for file in export(run, "csv", tmp_path / "tables")]
    with progress() as show:
        show(Progress(level=0, levels=1, steps=1, stream=text, player=text, phase=text))
    outputs.append(capsys.readouterr().err)
    assert all(output.replace("\n", "").isprintable() for output in outputs)
    assert sum("title" in output for output in outputs) == len(outputs) - 1
    assert json.loads(outputs[2])["games"][0]["detail"] == text


def test_status_is_printed_by_the_same_printer(tmp_path, monkeypatch):
    (attempt,) = score(logs.write_play(tmp_path, [4], detail="bad\x1b[2J")).attempts
    episode = EpisodeStatus(**dict(attempt), phase="limit", next_model=None)
    found = Status(episodes=[episode], cost=0)
    monkeypatch.setattr("arc_schema.status", lambda _: found)
    heading, row, _ = CliRunner().invoke(app, ["status", str(tmp_path)]).stdout.splitlines()
    assert heading.split() == [
        "Game",
        "Model",
        "Levels",
        "Actions",
        "Score",
        "Metric",
        "Cost",
        "Phase",
    ]
    assert row.startswith("walk-v1@1") and row.endswith(r"limit: bad\u001b[2J")
