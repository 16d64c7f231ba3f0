import json
from pathlib import Path

import pytest

import arc_schema
from arc_common.errors import BadInput
from events.frames import decode_frames
from events.types import ModelReplied
from tests.kit import runs
from tests.models.runs import logged

AGENTS = "agent:tests.kit.toolkit_agents"


def test_an_action_that_is_not_on_offer_is_played_and_charged(play):
    episode = play(model=f"{AGENTS}:Dice", games=["maze"]).find("maze")
    sent = {step.action.id for step in episode.timeline[1:]}

    # Its loop allows one more than MAX_ACTIONS, and its first RESET is refused at no cost.
    assert (episode.steps, episode.refusals, episode.ending.cause) == (30, 1, "gave_up")
    assert sent - set(episode.now.legal) and arc_schema.replay("run").ok
    assert arc_schema.score("run").games[0].actions == 30


def test_the_agent_sees_every_frame_also_after_a_resume(play):
    play(model=f"{AGENTS}:Dice", games=["push"], limits={"max_actions": 12})
    episode = runs.resume(Path("run"), [{"limits": {"max_actions": 24}}]).find("push")
    seen = [json.loads(reply.reasoning) for reply in logged(ModelReplied)]

    assert [each["frames"] for each in seen] == [
        len(decode_frames(step.frames)) for step in episode.timeline[:-1]
    ]
    assert seen[12]["history"] == 13


def test_agents_in_one_process_do_not_send_each_others_clicks(play, monkeypatch):
    monkeypatch.setattr("arc_agent.players.plugin._PROCESSES", 1)
    run = play(model=f"{AGENTS}:SlowClicker")
    clicks = [{step.action.x for step in ep.timeline[1:]} for ep in run.episodes.values()]
    assert sorted(map(sorted, clicks)) == [[13], [20], [23]]


def test_an_agent_that_never_gets_an_action_played_is_ended(play):
    episode = play(model=f"{AGENTS}:Resetter", games=["maze"]).find("maze")
    assert episode.steps == 0 and "could not be played" in episode.ending.detail


def test_a_class_that_is_no_agent_is_refused(play):
    with pytest.raises(BadInput, match=r"has no method choose_action\(\)"):
        play(model=f"{AGENTS}:Base")
