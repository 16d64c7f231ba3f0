"""A search that finds no plan tells a dead end from a wrong rule."""

from tests.support.manual import python_example
from tests.support.scripted import code, commit, search

PUSH = python_example("world-models.md")
INTO_A_WALL = "4", "4", "4", "4", "4"


def test_a_dead_end_is_told_with_the_plan_after_a_reset(script):
    _, answers = script(code(PUSH), commit(*INTO_A_WALL), search(), game="push")
    assert "dead end: after RESET there is a plan of 6 actions" in answers[2].text


def test_a_level_that_cannot_be_won_from_its_start_refutes_the_model(script):
    never = f"{PUSH}\ndef is_goal(board): return False"
    _, (at_start, _, later) = script(code(never), commit("4"), search(), game="push")
    assert "Doubt is_goal" in at_start.text and "RESET" not in at_start.text + later.text
    assert "none from the level's start either, so the model is wrong" in later.text


def test_the_rival_under_which_there_is_a_plan_is_named(script):
    rivals = """
UNKNOWNS = {"WINS": [False, True]}
covered = is_goal
def is_goal(board): return WINS and covered(board)
"""
    _, (_, searched) = script(code(PUSH + rivals), search(), game="push")
    assert "With WINS=True there is a plan of 6 actions" in searched.text
