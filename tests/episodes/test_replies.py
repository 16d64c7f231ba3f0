"""What the tools tell a player, so that it needs few calls."""

import json
from dataclasses import replace

import numpy as np
import pytest

from arc_agent.prompts.system import system_prompt
from arc_agent.readings import BarChange
from arc_agent.text.paging import MAX_CHARACTERS
from arc_agent.text.steps import step_line
from arc_agent.tools.read_history import told_steps
from arc_agent.tools.registry import specifications
from arc_agent.verdicts import terms_of, verdict
from arc_agent.watcher import Watcher
from arc_schema.runs.replaying import replay
from events.backtests import Check
from events.episode import Episode
from events.folds.commits import Queue
from events.frames import encode_frames
from events.types import ActionsCommitted, StepJudged, ToolCalled
from events.values import Call, Policy
from tests.episodes.told import answered, briefing, readings, reply
from tests.kit.solutions import SOLUTIONS
from tests.kit.worlds import MAZE, decoded, dot, exact_model, history, played
from tests.support.manual import python_example
from tests.support.scripted import code, commit, commit_plan, search
from worldmodel.board import BoardReader
from worldmodel.perception import show

PUSH = python_example("world-models.md")
PUSHES = SOLUTIONS["push-v1"]
WALK = "USE_BOARD" + system_prompt(Policy()).split("USE_BOARD")[1].partition("\n\n")[0]


def code_and_play(source):
    return "write_code", {"source": source, "commit": True}


def answer_to(*grids, check=None):
    """The answer to one commit that led through these grids."""
    episode = Episode("any", timeline=history(*(("4", grid) for grid in grids)))
    numbers = range(2, len(grids) + 1)
    episode.verdicts = {n: StepJudged(step=n, check=check and check(n)) for n in numbers}
    queue = Queue(ActionsCommitted(actions=("4",) * len(numbers)), 2, used=len(numbers))
    return reply(episode, queue)


def test_one_call_writes_tests_searches_and_plays_and_a_new_look_does_not_stop_it(script, tmp_path):
    episode, answers = script(code_and_play(PUSH), code_and_play(PUSH), game="push")
    first, second = (answer.text for answer in answers)
    assert first.startswith("Revision 1 saved. Untested") and "Plan p1: 6 actions" in first
    assert "Ran 6 of 6, as predicted." in first and "4  AACDECFAA" in first and answers[0].image
    assert "Learned as new looks, not misses: E over F looks like G" in second
    assert (episode.level, episode.mispredictions) == (2, 0) and replay(tmp_path / "run").ok


def test_the_prompts_own_model_plans_and_a_search_that_finds_the_same_plan_keeps_its_id(script):
    episode, answers = script(code(WALK), search(), commit_plan("p1", first=5), commit_plan("rest"))
    assert "Plan p1: 27 actions, shortest" in answers[0].text and "Plan p1:" in answers[1].text
    board = Watcher(episode.timeline).board(5).rows
    assert answers[2].text.endswith(
        f"Net change since #0: C→B at [2,2]; B→C at [3,4].\n{board}\n"
        "Step 5. Level 1 of 4, actions on it: 5. Legal actions: 1, 2, 3, 4. "
        "About 35 actions left on the bar at (2,61), which shows 35/40."
    )
    assert episode.level == 1


def test_a_new_look_is_told_by_one_backtest_only(script):
    _, answers = script(*[code_and_play(PUSH)] * 2, code(PUSH), code(PUSH), game="push")
    assert ["Learned as" in answer.text for answer in answers[2:]] == [True, False]


def test_a_click_can_name_a_cell_of_the_board(script):
    episode, (_, refused) = script(commit("6:[3, 4]"), commit("6:[99,0]"), game="flip")
    reader = BoardReader()
    reader.see(*decoded(episode.timeline[:1]))
    board = reader.board()
    assert episode.steps == 1 and board.cell(episode.timeline[1].action) == (3, 4)
    assert "the board has no cell [99,0]" in refused.text


@pytest.mark.parametrize(
    ("source", "config", "reason"),
    [
        (WALK.replace("MOVES[", "-MOVES["), {}, "the model is not certified"),
        (WALK.partition("def is_goal")[0], {}, "the model has no is_goal"),
        (WALK.replace('"D" not in b', "False"), {}, "the search found no plan"),
        (WALK, {"planner": False}, "this run has no search"),
    ],
)
def test_a_revision_is_saved_and_nothing_is_played_without_a_plan(script, source, config, reason):
    episode, answers = script(commit("4"), code_and_play(source), **config)
    assert answers[1].text.endswith(f"Nothing was played: {reason}.")
    assert (episode.steps, episode.source) == (1, source)


def test_a_dry_run_warns_of_a_typed_or_stored_plan_and_sends_nothing(certified):
    wasteful = ["1", "4", "3", *MAZE[0]]
    stored = "run_python", {"code": f"store_plan({wasteful})"}
    episode, answers = certified(
        commit("4", "4", dry_run=True),
        code(WALK),
        commit(*wasteful, dry_run=True),
        stored,
        commit_plan("p2", dry_run=True),
        commit_plan("p1"),
    )
    assert answers[0].text.endswith("no model can play them.")
    for text in (answers[2].text, answers[4].text):
        assert "clears the level at move 30" in text and "no visible effect for move 1 of" in text
        assert "Plan p1 does the same in 27 actions" in text and "Untested: move 1" in text
    assert (episode.steps, episode.level) == (27, 1)


def test_a_wasteful_commit_is_played_and_told_of_its_waste_though_its_state_counts_fuel(script):
    episode, answers = script(code(exact_model("maze")), commit("4", "4"), commit("1", "1", "2"))
    assert "dry_run" not in answers[1].text
    assert "no visible effect for moves 1-2 of the plan" in answers[2].text and episode.steps == 5


def test_an_experiment_is_offered_when_rivals_are_declared_and_on_a_new_level(script):
    source = exact_model("maze").replace("BURN = 1", 'LEVEL_UNKNOWNS = {"BURN": [1, 3]}')
    _, answers = script(code(source), commit_plan("latest"))
    assert "Experiment p1: the rivals disagree after" in answers[0].text
    assert "Ran 27 of 27" in answers[1].text and "Experiment p3" in answers[1].text


def test_letters_follow_the_tiles_that_a_model_declares(script):
    calls = code(WALK.replace("= True", "= (10, 2, 0)")), ("inspect", {"view": "board"})
    episode, answers = script(*calls)
    assert "The letters have changed. Board of 10×10 tiles" in answers[0].text
    assert "Board of 10×10 tiles" in answers[1].text and "10×10 tiles" in briefing(episode).text


def test_a_later_queue_also_ends_once_its_model_is_no_longer_certified(certified):
    # It claims the whole first step, and after that only the bar.
    fading = exact_model("maze").replace(
        "    return grid", "    grid[:60, 22:] = grid[15:60] = -1\n    return grid"
    )
    episode, answers = certified(code(fading), commit("4"), commit(*MAZE[0][1:9]))
    assert answers[2].text.startswith("Ran 3 of 8; stopped: the model is no longer certified.")
    shares = [verdict.check.share for verdict in episode.verdicts.values()]
    assert min(shares[:-1]) >= 0.5 > shares[-1] and not episode.mispredictions
    assert "Cells that the prediction left open changed at #2-4." in answers[2].text
    assert "The model is not certified" in answers[2].text


def test_a_change_under_a_mask_is_told_though_the_step_was_as_predicted():
    grids = [dot(x) for x in range(6)]
    for number, grid in enumerate(grids):
        grid[60, 40:43] = 8 * (number < 3)
    answer = answer_to(
        *grids,
        check=lambda n: Check(checked=True, share=1, unclaimed=(60 * 64 + 40,) * (n == 4)),
    )
    lines = answer.text.splitlines()
    assert lines[0] == "Ran 5 of 5, as predicted." and lines[1].startswith("#4 ")
    assert (
        "(40,60)" in lines[1] and lines[3] == "Cells that the prediction left open changed at #4."
    )


def test_a_lost_life_and_a_refill_are_told():
    grids = [dot(5) for _ in range(9)]
    for number, grid in enumerate(grids):
        grid[63, : 64 - 8 * (number % 7)] = 11
        grid[2, 50 : 56 if number < 7 else 54 : 2] = 8
    episode = Episode(
        "any", timeline=history(("4", grids[0], 1), *(("4", g, 1) for g in grids[1:]))
    )
    episode.verdicts = {n: StepJudged(step=n, check=Check(checked=True)) for n in range(10)}
    text = reply(episode, Queue(ActionsCommitted(actions=("4",) * 8), 2, 8)).text
    assert "At #8 the bar at (0,63) was refilled." in text
    assert "At #8 the counter at (50,2), perhaps of lives, went to 2 of 3." in text


def test_only_a_large_change_comes_with_the_board_and_an_image():
    flooded = np.where(np.indices((64, 64))[0] > 30, np.int8(10), dot(1))
    large, small = answer_to(dot(1), flooded), answer_to(dot(1), dot(2))
    assert "Board" in large.text and large.image.startswith(b"\x89PNG")
    assert "Board" not in small.text and not small.image


def test_a_failed_expectation_is_not_called_a_miss(script):
    expect = [{"after": 1, "cells": [[0, 0, 9]]}]
    calls = commit("4", "4", expect=expect), ("read_history", {})
    _, answers = script(*calls, gate="checked")
    assert answers[0].text.startswith("Ran 1 of 2; stopped: the commit's expectation failed.")
    assert not any("mis" in answer.text.lower() for answer in answers)


def test_a_click_may_be_written_in_several_ways(script):
    forms = [6, 38, 46], [[6, 38, 46]], ["ACTION6:38,46"], ["action6: 38, 46"], ["RESET"]
    episode, answers = script(*(commit(*form) for form in forms), commit("1*1000000"), game="flip")
    assert [str(step.action) for step in episode.timeline[1:]] == ["6:38,46"] * 4 + ["0"]
    assert "at most 1000 actions" in answers[-1].text


@pytest.mark.parametrize("gate", ["learned", "certified", "checked"])
def test_the_prompt_and_the_tools_keep_within_their_size(gate):
    tools = json.dumps(specifications(Policy(gate=gate)), ensure_ascii=False)
    assert len(system_prompt(Policy(gate=gate))) + len(tools) <= 10_900


def test_a_lost_life_stops_the_queue_of_the_control_too():
    grids = [dot(x) for x in (5, 6, 7, 5)]
    for number, grid in enumerate(grids):
        grid[2, 50 : 56 if number < 3 else 54 : 2] = 8
    timeline = history(*(("4", grid) for grid in grids))[1:]
    episode = Episode("any", timeline=[s.model_copy(update={"step": s.step - 1}) for s in timeline])
    episode.policy = Policy(gate="open", world_model=False)
    episode.queue = Queue(ActionsCommitted(actions=("4",) * 5), 1, used=3)
    assert verdict(Watcher(episode.timeline), terms_of(episode), None).stop == "life"
    episode.verdicts = {n: StepJudged(step=n) for n in range(4)}
    text = reply(episode, episode.queue).text
    assert text.startswith("Ran 3 of 5; stopped: a life was lost.") and "#3 [4] LIFE LOST" in text
    assert text.endswith("perhaps of lives, shows 2/3.") and "is_dead" not in text


def test_every_step_of_a_long_commit_is_told_and_of_a_very_long_one_the_last_without_a_gap():
    long, longer = (answer_to(*(dot(n % 2) for n in range(count))).text for count in (41, 201))
    assert all(f"#{n} [4]" in long for n in range(2, 42))
    assert longer.splitlines()[1] == "(#2-121: read_history with first=2)"
    assert all(f"#{n} [4]" in longer for n in range(122, 202))


def test_a_bar_is_read_out_on_each_step(script):
    _, answers = script(commit(*MAZE[0][:5], "3"), world_model=False)
    assert "; bar 36/40\n" in answers[0].text and "which shows 34/40." in answers[0].text


def test_a_new_level_comes_with_a_plan_and_write_code_plays_one_without_an_edit(script):
    again = "write_code", {"commit": True}
    episode, answers = script(again, code_and_play(PUSH), commit_plan("latest"), again, game="push")
    refused, first, second, third = (answer.text for answer in answers)
    assert "give source or edits" in refused
    assert f"Plan p2: {len(PUSHES[1])} actions, shortest" in first and "cleared level 2" in second
    assert third.startswith("Certified") and "\nRan " in third and episode.revision == 1


def test_a_plan_that_outlasts_the_bar_is_not_played_unasked(script):
    patient = WALK.replace(
        "    return b if b[at + way]",
        "    if b.waited < 40 and action.id == 1:\n"
        "        return b.set(waited=b.waited + 1)\n"
        "    return b if b[at + way]",
    ).replace('"D" not in b', '"D" not in b and b.waited == 40')
    patient += "\ndef ground(b, level):\n    return b.set(waited=0)"
    walk = commit("2", "2", "4", "3", "4")
    episode, answers = script(code(WALK), walk, code_and_play(patient))
    assert "Nothing was played: the bar may run out first" in answers[2].text
    assert episode.steps == 5


def test_a_step_that_was_not_predicted_comes_with_its_short_animation():
    episode = Episode("any", timeline=history(("4", dot(1)), ("4", dot(9))))
    frames = encode_frames(np.stack([dot(5), dot(12), dot(9)]))
    episode.timeline[2] = episode.timeline[2].model_copy(update={"frames": frames})
    episode.verdicts = {2: StepJudged(step=2)}
    text = reply(episode, Queue(ActionsCommitted(actions=("4",)), 2, used=1)).text
    told = [line for line in text.splitlines() if line.startswith("  frame ")]
    assert [line.split("moved ")[1].split(" to")[0] for line in told] == [
        *("right 4", "right 7", "left 3")
    ]


def test_a_tick_of_the_bar_alone_does_not_stop_a_model_that_leaves_it_unclaimed(script):
    masked = exact_model("maze") + (
        "\ndrawn = render\ndef render(state):\n"
        "    grid = drawn(state)\n    grid[60:] = -1\n    return grid"
    )
    episode, answers = script(code(masked), commit("4", "4", "2", "2", "2", "3"))
    assert answers[1].text.startswith("Ran 6 of 6, as predicted") and episode.certified
    assert np.flatnonzero((episode.grid_at(5) != episode.grid_at(4)).any(axis=1)).min() >= 60


def test_on_tiles_a_step_is_told_by_its_letters():
    episode = Episode("any", timeline=played("push", "44"))
    assert told_steps(episode, readings(episode)).splitlines()[1:] == [
        "#1 [4] D moved right 1 to [3,4]",
        "#2 [4] D moved right 1 to [4,4] off C; E moved right 1 to [5,4] onto C",
    ]


def test_a_miss_is_shown_once_and_a_plan_names_the_letters_that_it_is_first_to_touch(script):
    wrong = WALK.replace("MOVES[", "-MOVES[")
    _, answers = script(code(wrong), commit("4"), commit("4"), code(wrong), code(wrong + "\n"))
    plan, first, second, backtest, again = (answer.text for answer in answers)
    assert "letters that history never touched: B at move 1 [" in plan
    assert "Miss at #1" in first and "predicted" in first and "predicted" in backtest
    assert "still wrong at #2" in second and "Miss" not in second
    assert "Miss at #1" in again and "predicted" not in again


def test_a_long_answer_is_whole_down_to_its_last_line():
    noise = np.random.default_rng(0).integers(16, size=(2, 64, 64), dtype=np.int8)
    episode = Episode("any", timeline=history(("4", noise[0]), ("4", noise[1], 1)))
    episode.verdicts, episode.level_began_at_step = {n: StepJudged(step=n) for n in (1, 2)}, 2
    commit = ActionsCommitted(actions=("4", "4"), preface="a long backtest\n" * 600)
    episode.queue = Queue(commit, 1, used=2)
    episode.calls = [ToolCalled(call=Call(tool="write_code"), seen_step=0)]
    answer = answered(episode)
    assert len(answer.text) > MAX_CHARACTERS and answer.text.endswith(show(noise[1]))


def test_a_win_that_does_not_count_its_level_still_clears_it():
    episode = Episode("any", timeline=history(("4", 1, 0, "WIN")))
    episode.queue = Queue(
        ActionsCommitted(actions=("4", "4"), expectations=[{"after": 1, "level_up": True}]),
        1,
        used=1,
    )
    judged = episode.verdicts[1] = verdict(Watcher(episode.timeline), terms_of(episode), None)
    assert (judged.stop, judged.missed) == ("level", False)
    assert "#1 [4] cleared level 1" in reply(episode, episode.queue).text


def test_no_letters_are_told_of_a_board_that_does_not_fit():
    noise = np.random.default_rng(0).integers(16, size=(2, 64, 64), dtype=np.int8)
    watcher = Watcher(history(("4", noise[0], 1), ("4", noise[1], 1)), (4,))
    board = watcher.board(2, since=2)
    assert board.text.startswith("Board: none fits") and not board.changed_letters


def test_a_display_of_events_is_not_told_as_a_count_of_what_is_left():
    episode, units = Episode("any", timeline=history(("4", 1))), np.arange(3)[:, None]
    display = BarChange("events", units * 0 + 60, units, 0, 1)
    reading = replace(readings(episode)[1], bar_changes=(display,))
    assert step_line(episode, reading).endswith("; display 1 of 3 changed")
