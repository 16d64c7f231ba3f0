"""A probe is played with no prediction, and cannot replace a plan where a gate asks for one."""

import pytest

import arc_schema
from arc_schema.runs.replaying import replay
from tests.support.scripted import code, commit

STILL = "USE_BOARD = True\ndef step(board, action): return board"


def test_a_probe_needs_no_model_and_tells_every_step(certified, tmp_path):
    episode, (answer,) = certified(commit("1", "2", "3", "4", probe=True))
    assert episode.steps == 4 and answer.text.startswith("Ran 4 of 4.")
    assert all(f"#{n} [{n}]" in answer.text for n in (1, 2, 3, 4))
    assert replay(tmp_path / "run").ok


def test_a_wrong_model_does_not_stop_a_probe_and_loses_its_certificate(certified, tmp_path):
    episode, (_, probed, refused) = certified(
        code(STILL), commit("2", "4", "1", "3", probe=True), commit("2", "2")
    )
    assert (episode.steps, episode.mispredictions, episode.certified) == (4, 0, False)
    assert "does not explain" in probed.text and "Miss" not in probed.text
    assert "needs a certified model" in refused.text and replay(tmp_path / "run").ok
    (game,) = arc_schema.score(tmp_path / "run").games
    assert (game.predicted_share, game.unpredicted_single_share) == (0, 1)
    assert not arc_schema.dataframes(tmp_path / "run").steps[["checked", "missed"]].any(axis=None)


def test_a_probe_may_try_one_action_three_times(certified):
    episode, (answer,) = certified(commit("1*3", probe=True))
    assert episode.steps == 3 and not answer.is_error


@pytest.mark.parametrize("actions", [["1", "2", "1"], ["1*4"], [f"6:{x},1" for x in range(7)]])
def test_a_probe_that_could_be_a_plan_is_refused(certified, actions):
    episode, (answer,) = certified(commit(*actions, probe=True))
    assert episode.steps == 0 and "at most 6 different actions" in answer.text


def test_under_the_default_gate_a_probe_plays_on_past_a_miss(script, tmp_path):
    there_and_back = ["2", "4", "3", "1"] * 2
    episode, (_, stopped, probed) = script(
        code(STILL), commit(*there_and_back), commit(plan="rest", probe=True)
    )
    assert "stopped: a misprediction" in stopped.text and "with `probe`" in stopped.text
    assert episode.steps == 8 and "stopped" not in probed.text
    assert replay(tmp_path / "run").ok
