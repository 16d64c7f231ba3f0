import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from structlog.testing import capture_logs
from typer.testing import CliRunner

from arc_schema import BadInput, dataframes, export
from arc_schema.cli.app import app
from events import types as e
from events.values import Call, GameInfo
from tests.comparing.experiments import GAMES, plan, play
from tests.formats import logs
from tests.support.manual import python_example


def values(table, *columns):
    return table[[*columns]].astype(object).where(table.notna(), None).to_numpy().tolist()


def test_the_tables_tell_a_games_whole_story():
    games, levels, steps, calls, revisions = dataframes(logs.write_story(Path("story")))
    assert values(games, "run", "model", "status", "score", "actions", "misses", "tool_calls") == [
        ["story", "anthropic:large", "won", 100, 9, 1, 5]
    ]
    assert values(games, "tokens", "output_tokens", "cost", "revisions") == [[1200, 200, 0.25, 2]]
    assert values(levels, "level", "actions", "baseline", "score") == [
        [1, 4, 4, 100],
        [2, 5, 6, 115],
    ]
    columns = ("level", "action", "x", "levels_completed", "checked", "missed", "stop")
    assert values(steps[3:7], *columns) == [
        [1, 4, None, 0, True, True, "miss"],
        [1, 6, 25, 1, True, False, "level"],
        [2, 3, None, 1, True, False, "death"],
        [2, 0, None, 1, False, False, "reset"],
    ]
    assert values(calls[3:], "step", "tool", "answer") == [
        [0, "commit_actions", "3 of 5 run."],
        [3, "write_code", "Done."],
    ]
    assert json.loads(calls["arguments"][3])["plan"] == "p1"
    assert values(revisions, "revision", "step", "source", "certified", "exact") == [
        [1, 0, logs.FIRST_MODEL, False, 0],
        [2, 3, logs.SECOND_MODEL, True, 3],
    ]


def test_the_manuals_example(experiment):
    shutil.copytree(experiment, "runs/ablation")
    logs.write_story(Path("runs/ablation/told/1"))
    exec(python_example("data.md"), names := {})
    assert names["scores"].mean().to_dict() == {"full": 81.25, "plain": 14.5, "told": 100}
    assert names["learning"].to_dict() == {("told", 1): 0.25, ("told", 2): 0}
    assert names["tools"]["commit_actions"].to_dict() == {"full": 16, "plain": 16, "told": 1}


def test_an_experiment_with_no_events_has_every_column():
    empty = dataframes(plan(Path("x"), "ab", 2, GAMES))
    for nothing, table in zip(empty, dataframes(logs.write_story(Path("story"))), strict=True):
        assert nothing.empty and nothing.dtypes.equals(table.dtypes)


def test_parquet_keeps_everything_and_csv_keeps_formulas_as_text():
    made = GameInfo(game_id="made", baselines=(2,), baseline_kind="reference")
    answer = e.ToolAnswered(call_id="", tool="t", text="=1+1\r=2", is_error=True)
    logs.append(play(Path("a"), made, 25, cost=None), "made@1", [answer])
    logs.append(
        logs.write_story(Path("b")), logs.STREAM, [e.ToolCalled(call=Call(tool="t"), seen_step=9)]
    )
    with capture_logs() as logged:
        export(["a", "b"], "parquet", "out")
    assert "not human RHAE" in logged[0]["event"]
    for name, table in dataframes("a", "b")._asdict().items():
        pd.testing.assert_frame_equal(pd.read_parquet(f"out/{name}.parquet"), table)
    result = CliRunner().invoke(app, ["export", "a", "b", "--format", "csv", "-o", "out"])
    assert "out/revisions.csv" in result.stdout
    calls = pd.read_csv("out/tool_calls.csv")
    assert values(calls.iloc[[0, -1]], "answer", "is_error") == [
        [r"'=1+1\u000d=2", True],
        [None, None],
    ]
    assert values(pd.read_csv("out/games.csv"), "run", "baseline_kind", "cost") == [
        ["a", "reference", None],
        ["b", "human", 0.25],
    ]


def test_a_damaged_log_gives_its_intact_part():
    with capture_logs() as logged:
        games = dataframes(logs.damage(logs.write_play(Path("run"), [4, 6]), 8)).games
    assert values(games, "status", "finished", "actions") == [["damaged", False, 5]]
    assert "event 8 is damaged" in logged[0]["event"]


def test_what_cannot_be_exported_is_refused(experiment):
    with pytest.raises(BadInput, match=r"holds one run, such as .*plain/1; csv and parquet"):
        export(experiment, "events", "out")
    with pytest.raises(BadInput, match="typo: not a run"):
        export("typo", "csv", "out")
    assert not list(Path().iterdir())
