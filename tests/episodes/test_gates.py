import pytest

from arc_schema.runs.replaying import replay
from events.types import StepJudged
from tests.kit.commands import logged
from tests.kit.worlds import MAZE, exact_model
from tests.support.scripted import code, commit, commit_plan, search

EXACT = exact_model("maze")
# Right on every move but a move down.
NO_DOWN = EXACT.replace("2: (0, 1)", "2: (0, 0)")
MASKED = EXACT + "\ndef render(state): return np.full((64, 64), -1)"


@pytest.fixture(autouse=True)
def every_log_keeps_its_policy(tmp_path):
    yield
    assert replay(tmp_path / "run").problems == []


def test_a_certified_model_and_searched_plans_win(certified):
    plans = [call for n in range(1, 5) for call in (search(), commit_plan(f"p{n}"))]
    episode, answers = certified(code(EXACT), *plans)
    assert (episode.ending.reason, episode.steps) == ("won", sum(map(len, MAZE)))
    assert answers[2].text.startswith("Ran 27 of 27, as predicted.\n#27 [3] cleared level 1")
    assert "Level 2 of 4" in answers[2].text and answers[2].image.startswith(b"\x89PNG")
    assert answers[-1].text.endswith("The game is won, in 146 actions.")


def test_one_action_is_always_allowed_but_a_queue_and_search_need_certification(certified):
    episode, answers = certified(commit("4", "4"), search(), commit("4"))
    assert [answer.is_error for answer in answers] == [True, True, False]
    assert "needs a certified model" in answers[0].text and episode.steps == 1


def test_the_first_miss_voids_the_queue_and_the_rest_runs_after_a_repair(certified):
    calls = code(NO_DOWN), commit(*MAZE[0]), commit_plan("rest"), code(EXACT), commit_plan("rest")
    episode, answers = certified(*calls)
    assert answers[1].text.startswith(
        "Ran 3 of 27; stopped: a misprediction.\n#3 [2] C moved down 1 to [4,3]"
    )
    assert "before | predicted | real" in answers[1].text
    assert answers[2].is_error and answers[4].text.startswith("Ran 24 of 24")
    assert (episode.level, episode.steps, episode.mispredictions) == (1, 27, 1)


def test_a_queue_ends_at_a_level_up(certified):
    episode, answers = certified(code(EXACT), commit(*MAZE[0], "2", "2"), commit_plan("rest"))
    assert (episode.steps, episode.queue.stop) == (27, "level") and answers[2].is_error


def test_a_queue_ends_at_a_death_and_only_the_agent_resets(certified):
    calls = commit("1*45"), commit("1*45"), commit("1"), commit("0", "4")
    episode, (_, *answers) = certified(code(EXACT), *calls)
    assert "Ran 40 of 45; stopped: game over" in answers[1].text
    assert answers[2].is_error and "only RESET" in answers[2].text
    assert (episode.steps, episode.queue.stop, episode.game_over) == (41, "reset", False)


def test_a_queue_ends_when_nothing_that_changed_was_claimed(certified):
    episode, _ = certified(code(MASKED), commit("4", "4"))
    assert (episode.steps, episode.queue.stop) == (1, "unclaimed")


def test_a_queue_ends_once_its_model_is_no_longer_certified(certified):
    bar_only = EXACT.replace("    return grid", "    grid[:60] = -1\n    return grid")
    episode, _ = certified(code(bar_only), commit("4", "4"))
    assert (episode.steps, episode.queue.stop) == (1, "uncertified")


def test_what_happened_comes_before_the_models_own_exception(certified):
    _, answers = certified(
        code(EXACT.replace("dx, dy = MOVES[action.id]", "1 / 0")), commit("4", "4")
    )
    text = answers[1].text
    assert text.index("C moved right 1") < text.index("Error at step 1, line") < text.index("1 / 0")


@pytest.mark.parametrize(
    ("fault", "cause"), [("while True: pass", "time limit"), ("import os; os._exit(1)", "process")]
)
def test_a_check_that_does_not_finish_stops_the_queue_and_is_no_miss(certified, fault, cause):
    failing = EXACT.replace("dx, dy = MOVES[action.id]", fault)
    calls = code(failing), commit("4", "4"), commit("4"), code(failing), code(EXACT)
    episode, answers = certified(*calls, sandbox={"seconds": 0.5}, planner=False)
    first, told = episode.verdicts[1], answers[1].text
    assert (first.stop, first.check.checked, first.check.mismatch) == ("unchecked", False, None)
    assert told.startswith("Ran 1 of 2; stopped: the step could not be checked.") and cause in told
    assert cause in answers[3].text and "Miss" not in told + answers[3].text
    assert (episode.steps, episode.mispredictions, episode.certified) == (2, 0, True)


def test_reset_never_wipes_cleared_levels(certified):
    calls = commit("0"), code(EXACT), commit(*MAZE[0]), commit("0"), commit("2"), commit("0")
    episode, answers = certified(*calls, commit("0"))
    assert [answer.is_error for answer in answers] == [True, False, False, True, False, False, True]
    assert (episode.level, episode.steps) == (1, 29)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (commit("swipe"), "is not an action"),
        (commit("1"), "action 1 is not legal"),
        (commit("6"), "needs a position"),
        (commit("6:64,0"), "off the grid"),
        (commit("6:1,1*0"), "write a repeat"),
        (commit("6:1,1*9999"), "at most 1000"),
        (commit(), "give either actions"),
        (commit_plan("p7"), "no plan 'p7'"),
        (("jump", {}), "no tool 'jump'"),
        (("commit_actions", {"action": "1"}), "action: no such field"),
    ],
)
def test_a_bad_call_names_its_cause_and_costs_nothing(certified, call, cause):
    episode, (answer,) = certified(call, game="flip")
    assert answer.is_error and cause in answer.text and episode.steps == 0


def test_a_plan_is_refused_once_the_game_has_moved_on(certified):
    calls = (
        code(EXACT),
        search(),
        commit_plan("p1", first=2),
        commit_plan("p1"),
        commit_plan("rest"),
    )
    episode, answers = certified(*calls)
    assert "moved on" in answers[3].text and (episode.level, episode.steps) == (1, 27)


def test_the_latest_plan_is_never_an_older_one_standing_in_for_a_failed_search(certified):
    latest = commit_plan("latest")
    episode, answers = certified(
        code(EXACT), search(), search(goal="False"), latest, search(), latest
    )
    assert answers[3].is_error and (episode.level, episode.steps) == (1, 27)


def test_the_checked_gate_runs_and_searches_an_uncertified_model(script):
    late = EXACT.replace(
        "dx, dy = MOVES[action.id]", "dx, dy = MOVES[action.id] if action.id != 1 else (0, 1)"
    )
    calls = commit("4"), code(MASKED), search(), code(late), commit("4", "1", "4")
    episode, answers = script(*calls, gate="checked")
    assert "Uncertified" in answers[2].text
    assert (episode.steps, episode.queue.stop) == (3, "miss")


def test_the_checked_gate_runs_on_expectations_alone(script):
    expect = [{"after": n, "cells": [[x, 12, 9]]} for n, x in ((1, 17), (2, 22), (3, 1), (4, 0))]
    episode, answers = script(commit("4", "4"), commit("4*4", expect=expect), gate="checked")
    assert answers[0].is_error and "expectation failed" in answers[1].text
    assert (episode.steps, episode.queue.stop) == (3, "miss")


def test_without_stop_on_miss_the_queue_runs_through(certified, tmp_path):
    episode, _ = certified(code(NO_DOWN), commit(*MAZE[0]), stop_on_miss=False)
    assert episode.level == 1 and logged(tmp_path / "run", StepJudged)[2].missed


def test_without_the_planner_there_is_no_search(certified):
    _, answers = certified(code(EXACT), search(), planner=False)
    assert "no tool 'run_bfs'" in answers[1].text
