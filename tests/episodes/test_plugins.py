"""What a plug-in is shown, what it may spend, and what becomes of what it returns."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from arc_schema import Episode, GameInfo, replay
from events.types import EpisodeEnded, EpisodeResumed, EpisodeStarted, NotesRevised, Record
from events.values import Policy
from scoring.report import report
from tests.kit.worlds import history

PLUGINS = "plugin:tests.support.plugins"


def test_a_plugin_is_not_shown_the_baselines(play):
    episode = play(model=f"{PLUGINS}:Snoop", games=["maze"]).find("maze")
    assert episode.game.baselines and episode.ending == EpisodeEnded.because("gave_up", "()")


def test_plugins_share_the_runs_cost_limit(play):
    limits = {"max_cost": 4.5, "max_concurrent_calls": 1}
    run = play(model=f"{PLUGINS}:Spender", games=["maze", "push"], limits=limits)

    assert report([run]).cost == pytest.approx(4)
    assert [episode.ending.cause for episode in run.episodes.values()] == ["max_cost"] * 2
    assert sum(episode.steps for episode in run.episodes.values()) == 4


def test_plugins_share_the_runs_limit_on_concurrent_calls(play):
    run = play(model=f"{PLUGINS}:Overlapping", limits={"max_concurrent_calls": 1})
    assert [episode.ending.detail for episode in run.episodes.values()] == ["alone"] * 3


@pytest.mark.parametrize("processes", [8, 1])
@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("[][3]", "IndexError: list index out of range (trouble.py, line 1)"),
        ("import sys; sys.exit(3)", "SystemExit: 3 (trouble.py, line 1)"),
        ("import os; os._exit(3)", "its process exited with status 3"),
        ("[bytes(2**28) for _ in range(99)]", "max_memory_mb sets (trouble.py, line 1)"),
    ],
)
def test_a_plugin_that_fails_in_one_game_shows_why_and_harms_no_other(
    play, monkeypatch, capsys, processes, trouble, cause
):
    monkeypatch.setattr("arc_agent.players.plugin._PROCESSES", processes)
    Path("trouble").write_text(trouble)
    run = play(model=f"{PLUGINS}:Troubled", games=["maze", "push"], limits={"max_memory_mb": 1024})
    ending, stderr = run.find("maze").ending, capsys.readouterr().err

    assert ending.cause == "player_failed" and ending.detail.endswith(cause)
    assert "thinking aloud\n" in stderr and cause in stderr and (ending.traceback or "") in stderr
    assert (run.find("push").steps, run.find("push").ending.cause) == (3, "gave_up")


@pytest.mark.parametrize(
    ("limit", "cause"), [("max_seconds", "max_seconds"), ("plugin_turn_seconds", "player_failed")]
)
def test_a_time_limit_stops_a_plugin_that_sleeps(play, limit, cause):
    Path("trouble").write_text("import time; time.sleep(3600)")
    ending = (
        play(model=f"{PLUGINS}:Troubled", games=["maze"], limits={limit: 1}).find("maze").ending
    )
    assert ending.cause == cause


def test_the_time_before_the_first_frame_is_not_counted():
    started = EpisodeStarted(game=GameInfo(game_id="a"), model="any", policy=Policy())
    events = [(0, started), (50, history()[0]), (52, NotesRevised(text=""))]
    events += [
        (500, EpisodeResumed(policy=Policy())),
        (550, NotesRevised(text="")),
        (553, NotesRevised(text="")),
    ]
    records = [
        Record("a@1", version, datetime.fromtimestamp(second, UTC), None, event)
        for version, (second, event) in enumerate(events, 1)
    ]
    assert Episode.of("a@1", records).seconds == 5


def test_an_event_that_cannot_be_stored_ends_only_its_own_episode(play, tmp_path):
    run = play(model=f"{PLUGINS}:Garbled", games=["maze", "push"])

    assert run.find("maze").ending.cause == "player_failed"
    assert "Unable to serialize" in run.find("maze").ending.detail
    assert run.find("push").ending == EpisodeEnded.because("gave_up", "half ? an emoji")
    assert replay(tmp_path / "run").ok
