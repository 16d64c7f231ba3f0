"""The default gate: a player needs no program, and its queues are held to the learned rules."""

import pytest

from arc_schema.runs.replaying import replay
from events.frames import decode_frames
from tests.kit.worlds import MAZE, exact_model
from tests.support.scripted import code, commit, commit_plan

STANDS_STILL = "USE_BOARD = True\ndef step(b, action):\n    return b"


@pytest.fixture(autouse=True)
def every_log_keeps_its_policy(tmp_path):
    yield
    assert replay(tmp_path / "run").problems == []


def predictors(episode):
    return [verdict.predicted_by for verdict in episode.verdicts.values()]


def test_an_unknown_step_is_played_and_told_and_is_not_counted_as_predicted(room):
    episode, (first, second) = room("hall", commit("right*4"), commit("right*2"))
    assert predictors(episode) == [None] + ["rules"] * 5
    assert first.text.startswith("Ran 4 of 4.") and "Not predicted: #1." in first.text
    assert "what action right does" in first.text
    assert second.text.startswith("Ran 2 of 2, as predicted by the learned rules.")


def test_a_wrong_prediction_stops_the_queue_and_the_log_keeps_it(room):
    episode, (answer,) = room("knock", commit("right*9"))
    verdict = episode.verdicts[5]
    assert (episode.steps, verdict.stop, verdict.predicted_by) == (5, "miss", "rules")
    predicted = decode_frames(verdict.mismatch.predicted)[0]
    assert episode.world.glyphs[predicted[1, 3]] == "@" and episode.mispredictions == 1
    assert "[4,1] is @, not D" in answer.text


def test_a_step_that_is_known_in_part_can_miss_but_is_never_counted_as_predicted(room):
    episode, (answer,) = room("moth", commit("right*23"), planner=False)
    assert (episode.steps, episode.queue.stop) == (21, "miss") and "is @, not D" in answer.text
    assert predictors(episode)[:20] == [None] * 20


def test_without_stop_on_miss_the_rules_miss_and_the_queue_goes_on(room):
    episode, _ = room("knock", commit("right*7"), stop_on_miss=False, planner=False)
    assert episode.steps == 7 and episode.verdicts[5].missed


def test_a_plan_that_the_rules_find_fatal_is_refused_once(room):
    walk = commit("right*6")
    calls = walk, commit("reset"), commit("right*6", dry_run=True), walk, walk
    episode, (_, _, dry, refused, played) = room("lava", *calls, planner=False)
    assert "By the learned rules, the plan dies at move 5." in dry.text
    assert refused.refused and "move 5 of this plan is fatal" in refused.text
    assert not played.is_error and episode.verdicts[11].as_predicted and episode.game_over


def test_a_queue_stops_before_a_death_that_an_unknown_step_had_hidden(room):
    calls = commit("right*6"), commit("reset"), commit("down", "right*3")
    episode, _ = room("fork", *calls, planner=False)
    assert (episode.steps, episode.queue.stop, episode.game_over) == (8, "danger", False)


def test_a_queue_stops_when_the_moving_piece_vanishes(room):
    episode, (answer,) = room("hole", commit("right*6"), planner=False)
    assert (episode.steps, episode.queue.stop) == (4, "vanished") and "vanished" in answer.text


@pytest.mark.parametrize("world_model", [True, False])
def test_a_queue_ends_at_the_worlds_time_limit(room, world_model):
    calls = commit("right*6"), commit_plan("rest")
    episode, answers = room("timed", *calls, world_model=world_model, planner=False)
    assert (episode.steps, episode.queue.stop) == (5, "time") and answers[1].refused


def test_the_control_is_told_no_prediction_and_offered_nothing(room):
    episode, (answer,) = room("knock", commit("right*9"), world_model=False)
    assert episode.steps == 9 and not any(v.rules for v in episode.verdicts.values())
    assert "predict" not in answer.text and not episode.offers


def test_the_other_gates_ask_the_rules_nothing(certified):
    episode, _ = certified(commit("4"), commit("4"))
    assert [verdict.rules for verdict in episode.verdicts.values()] == [None, None]


def test_a_program_predicts_in_place_of_the_rules_until_it_is_deleted(room):
    calls = commit("right*3"), code(STANDS_STILL), commit("right*2"), code(""), commit("right*2")
    episode, answers = room("hall", *calls, planner=False)
    assert predictors(episode) == [None, "rules", "rules", "program", "rules", "rules"]
    assert answers[3].text == "world_model.py is deleted." and episode.source is None


def test_the_rules_predict_what_a_program_leaves_unknown(room):
    unknown = STANDS_STILL.replace("return b", "return UNKNOWN")
    episode, _ = room("hall", code(unknown), commit("right*5"), planner=False)
    assert predictors(episode) == [None] + ["rules"] * 4


def test_the_rules_become_a_first_draft_with_no_typing(script):
    edit = {"old": "USE_BOARD = True", "new": "USE_BOARD = True  # mine"}
    draft = "write_code", {"draft": True, "edits": [edit]}
    calls = draft, commit(*MAZE[0][:8]), draft, commit(MAZE[0][8])
    episode, answers = script(*calls, planner=False)
    assert "no rule has been learned yet" in answers[0].text
    assert "# mine" in episode.source and "RULES = {" in episode.source and episode.certified
    assert episode.verdicts[9].predicted_by == "program"


def test_an_exact_program_is_held_as_under_the_certified_gate(script):
    episode, _ = script(code(exact_model("maze")), commit(*MAZE[0]), planner=False)
    assert set(predictors(episode)) == {"program"} and episode.level == 1


def test_a_program_is_offered_when_actions_are_wasted_and_not_on_every_reply(room):
    pacing = [commit(*["right", "left"] * 5)] * 5
    episode, answers = room("hall", *pacing, planner=False)
    assert ["A program may pay" in answer.text for answer in answers] == [0, 0, 1, 0, 0]
    assert [(offer.step, offer.reason) for offer in episode.program_offers] == [(30, "waste")]
