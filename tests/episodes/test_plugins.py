"""What a plug-in is shown, what it may spend, and what becomes of what it returns."""

import asyncio

import pytest

from arc_schema import Call, GiveUp, Paid, replay
from events.types import EpisodeEnded
from scoring.report import report

PLUGINS = "plugin:tests.episodes.test_plugins"
MOVE = Call(tool="commit_actions", arguments={"actions": ["4"]})


class Snoop:
    def deliberate(self, episode):
        return GiveUp(repr(episode.game.baselines))


class Vandal:
    def deliberate(self, episode):
        episode.timeline.clear()
        return MOVE


class Spender:
    def deliberate(self, episode):
        return Paid(MOVE, cost=1.0)


class Overlapping:
    running = most = 0

    async def deliberate(self, episode):
        Overlapping.running += 1
        Overlapping.most = max(Overlapping.most, Overlapping.running)
        await asyncio.sleep(0.05)
        Overlapping.running -= 1
        return GiveUp("done")


class Garbled:
    def deliberate(self, episode):
        if episode.game.game_id == "maze-v1":
            return Call(tool="write_notes", arguments={"text": object()})
        if episode.notes:
            return GiveUp(episode.notes)
        return Call(tool="write_notes", arguments={"text": "half \ud83c an emoji"})


def test_a_plugin_is_not_shown_the_baselines(play):
    episode = play(model=f"{PLUGINS}:Snoop", games=["maze"]).find("maze")
    assert episode.game.baselines and episode.ending == EpisodeEnded.because("gave_up", "()")


def test_a_plugin_cannot_change_the_episode_that_the_loop_holds(play, tmp_path):
    run = play(model=f"{PLUGINS}:Vandal", games=["maze"], limits={"max_actions": 2})
    assert run.find("maze").steps == 2 and replay(tmp_path / "run").ok


def test_plugins_share_the_runs_cost_limit(play):
    limits = {"max_cost": 4.5, "max_concurrent_calls": 1}
    run = play(model=f"{PLUGINS}:Spender", games=["maze", "push"], limits=limits)

    assert report([run]).cost == pytest.approx(5)
    assert [episode.ending.cause for episode in run.episodes.values()] == ["max_cost"] * 2
    assert sum(episode.steps for episode in run.episodes.values()) == 5


def test_plugins_share_the_runs_limit_on_concurrent_calls(play):
    from tests.episodes.test_plugins import Overlapping as Loaded

    play(model=f"{PLUGINS}:Overlapping", limits={"max_concurrent_calls": 1})
    assert Loaded.most == 1


def test_an_event_that_cannot_be_stored_ends_only_its_own_episode(play, tmp_path):
    run = play(model=f"{PLUGINS}:Garbled", games=["maze", "push"])

    assert run.find("maze").ending.cause == "player_failed"
    assert "tool_called event cannot be stored" in run.find("maze").ending.detail
    assert run.find("push").ending == EpisodeEnded.because("gave_up", "half ? an emoji")
    assert replay(tmp_path / "run").ok
