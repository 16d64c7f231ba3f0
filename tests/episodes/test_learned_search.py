"""Plans, goals and experiments for a player with no program."""

from itertools import pairwise

import pytest

from arc_schema.runs.replaying import replay
from tests.episodes.searcher import SEARCHER
from tests.support.scripted import code, commit, commit_plan, search


@pytest.mark.slow
def test_a_player_with_no_program_clears_push_in_queues_that_are_all_checked(play, tmp_path):
    episode = play(model=SEARCHER, games=["push"], limits={"max_actions": 200}).find("push")
    verdicts = episode.verdicts.values()
    assert episode.won and episode.source is None and replay(tmp_path / "run").ok
    assert len(verdicts) == episode.steps and all(verdict.rules for verdict in verdicts)
    assert sum(verdict.as_predicted for verdict in verdicts) > episode.steps / 2
    assert episode.deliberations < episode.steps / 2
    # A later level came with a plan that nobody had asked for.
    starts = {now.step for was, now in pairwise(episode.timeline) if now.level != was.level}
    assert any(offer.step in starts and not offer.experiment for offer in episode.offers)


def test_short_goals_are_searched_and_a_guess_is_named(room):
    goals = "reach [6,1]", "@ on [5,1] and no G", "reach Z", "cover [1,1]", "reach G"
    calls = commit("right*3"), search(), *(search(goal=goal) for goal in goals)
    episode, (first, unnamed, cell, both, absent, wrong, letter, _) = room(
        "hall", *calls, commit_plan("latest")
    )
    assert "Nearest untried, plan p1: up." in first.text
    assert "No goal is known yet" in unnamed.text and "plan p1" in unnamed.text
    assert ": right*2\n" in cell.text and "No plan through known steps" in both.text
    assert "has shown no Z" in absent.text and "takes letters" in wrong.text
    assert "Move 4 is a guess" in letter.text and "Uncertified" not in letter.text
    assert episode.won


def test_a_program_that_does_not_load_leaves_the_search_to_the_rules(room):
    calls = commit("right*3"), code("def step(:"), search(goal="reach G"), commit_plan("latest")
    episode, answers = room("hall", *calls)
    assert answers[1].is_error and episode.won


def test_two_outcomes_are_told_with_their_explanations_and_an_experiment(room):
    calls = commit("right*5"), commit("right"), ("find_experiment", {})
    episode, (missed, offered, asked) = room("knock", *calls)
    assert "Steps 4 and 5 differ in what happens when @ meets D" in missed.text
    assert "modulo 3" in missed.text
    experiment = episode.searches[-1]
    assert experiment.report.plan == (episode.world.read("right"),)
    assert f"Experiment {experiment.plan_id}" in offered.text
    assert "The explanations that fit disagree" in asked.text


def test_chance_is_told_as_chance_by_the_rules(room):
    _, answers = room("dice", *[commit("right*4")] * 9, planner=False)
    assert any("it is chance, or hidden state" in answer.text for answer in answers)


def test_chance_is_not_blamed_on_a_program(room):
    walks = "USE_BOARD = True\ndef step(b, action):\n    at = b.find('@')\n"
    walks += "    return b if b[at + MOVES[action.id]] == '?' else b.move(at, MOVES[action.id])"
    _, (_, answer) = room("dice", code(walks), commit("right*9"), planner=False)
    assert "The same frame and action gave two outcomes, at #" in answer.text


@pytest.mark.parametrize(
    ("actions", "played"),
    [
        (["right*2", "LEFT", "4"], "4 4 3 4"),
        (["poke:9,2", "poke:[1,1]"], "6:9,2 6:1,1"),
        ([6, 2, 1], "6:2,1"),
        ([4, 4, 3], "4 4 3"),
        ('["right", "wait"]', "4 5"),
    ],
)
def test_actions_are_read_as_the_world_writes_them(room, actions, played):
    episode, _ = room("hall", ("commit_actions", {"actions": actions}), planner=False)
    assert " ".join(str(step.action) for step in episode.timeline[1:]) == played


def test_expectations_take_glyphs_on_a_grid_of_any_shape(room):
    def expecting(*cell):
        return commit("right*2", expect=[{"after": 1, "cells": [cell]}])

    calls = expecting(2, 3, "@"), expecting(2, 1, "Z"), expecting(2, 1, "@"), expecting(9, 1, "@")
    episode, answers = room("hall", *calls, commit("right:[1,1]"), planner=False)
    assert [answer.refused for answer in answers] == [True, True, False, False, True]
    first, last = episode.verdicts[1], episode.verdicts[3]
    assert (first.predicted_by, first.missed, last.missed) == ("player", False, True)
    assert episode.steps == 3
