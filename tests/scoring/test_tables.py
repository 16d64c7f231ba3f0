import csv
import sys

import pytest

from arc_schema.reports.scores import score
from arc_schema.reports.tables import print_csv, print_report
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
