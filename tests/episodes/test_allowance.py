"""The limits on a player's tool calls, characters and computing."""

import pytest

from tests.episodes.test_steering import ENDLESS, NEVER, quiet
from tests.kit.runs import resume
from tests.kit.worlds import exact_model
from tests.support.scripted import code, commit, search

FOR_EVER = "run_python", {"code": "while True: pass"}


def test_the_last_call_is_played_whole_and_a_higher_limit_goes_on(script, tmp_path):
    calls = ("typo", {}), commit("4", "4"), commit("4")
    episode, answers = script(*calls, world_model=False, limits={"max_tool_calls": 2})
    assert (episode.ending.cause, episode.steps, len(answers)) == ("max_tool_calls", 2, 2)
    assert answers[0].text.endswith("\nLeft: 1 tool call.")
    assert answers[1].text.endswith("\nLeft: 0 tool calls. The game has ended.")
    resumed = resume(tmp_path / "run", [{"limits": {"max_tool_calls": 3}}]).find("maze")
    assert resumed.steps == episode.steps + 1


def test_a_call_with_more_characters_than_are_left_is_not_run(script):
    episode, answers = script(commit("4"), commit("4", "4"), limits={"max_characters": 37})
    assert answers[0].text.endswith("\nLeft: 20 characters.") and answers[1].refused
    assert (episode.ending.cause, episode.steps) == ("max_characters", 1)


def test_without_computing_a_player_can_still_act(script):
    calls = FOR_EVER, FOR_EVER, search(), code(exact_model("maze")), commit("4")
    episode, answers = script(*calls, limits={"max_computing_seconds": 0.2})
    assert "time limit" in answers[0].text and 0.2 <= episode.computing_seconds < 10
    assert all(each.is_error and "used up" in each.text for each in answers[1:4])
    assert [each.computing_seconds for each in answers[1:]] == [0] * 4
    assert (episode.steps, episode.source, episode.ending.cause) == (1, None, "gave_up")


@pytest.mark.slow
def test_a_search_gets_only_the_seconds_that_are_left(script):

    slow = search(goal="__import__('time').sleep(0.1)", seconds=60)
    episode, answers = script(code(exact_model("maze")), slow, limits={"max_computing_seconds": 4})
    assert answers[0].computing_seconds > 0 and 3.9 <= episode.computing_seconds < 15


@pytest.mark.slow
def test_a_search_in_the_background_is_counted_and_holds_its_seconds(script):
    calls = quiet(ENDLESS), search(**NEVER, background=True), FOR_EVER, commit("4")
    episode, answers = script(*calls, limits={"max_computing_seconds": 60})
    assert answers[2].refused and "held by a search" in answers[2].text
    assert answers[2].computing_seconds > 0 and episode.computing_seconds < 30
