import pytest

from arc_agent.tools.commit_actions import stored_plan
from arc_agent.tools.plans import next_plan_number
from events.episode import Episode
from events.searches import Search
from events.types import ActionsCommitted, WorldModelSearched
from tests.kit.commands import logged
from tests.kit.worlds import exact_model
from tests.support.scripted import code, commit_plan, search

MAZE = exact_model("maze")
EXPERIMENT = "find_experiment", {}


def test_an_experiment_is_found_and_playing_it_refutes_a_rival(script):
    rivals = 'UNKNOWNS = {"DOWN": [0, 1]}\n' + MAZE.replace("2: (0, 1)", "2: (0, DOWN)")
    episode, answers = script(code(rivals), EXPERIMENT, commit_plan("p1"))

    assert answers[1].text.startswith("Experiment p1: the rivals disagree after 4*2 2\n")
    assert "Unknowns narrowed: DOWN = 1" in answers[2].text
    assert (episode.steps, episode.mispredictions) == (3, 0)


@pytest.mark.slow
def test_a_shared_plan_without_an_experiment_keeps_its_id_to_itself(script):
    agreeing = 'UNKNOWNS = {"UNUSED": [0, 1]}\n' + MAZE
    subgoal = search(goal="state.player == (3, 2)")
    episode, answers = script(code(agreeing), EXPERIMENT, subgoal, commit_plan("p1"))

    assert "Plan p1, 27 actions" in answers[1].text and "Plan p2: 1 actions" in answers[2].text
    assert (episode.steps, episode.level) == (27, 1)


def test_the_log_names_the_plan_that_latest_stood_for(script, tmp_path):
    script(code(MAZE), search(goal="state.player == (3, 2)"), commit_plan("latest"))
    assert [commit.plan_id for commit in logged(tmp_path / "run", ActionsCommitted)] == ["p2"]


def test_a_plan_of_a_released_log_can_be_played_and_new_ids_follow_it():
    found = Search(outcome="found", plan=("4",))
    offer = WorldModelSearched(revision=1, step=0, plan_id="q2", offered=True, report=found)
    episode = Episode("old", revision=1, offers=[offer])
    assert stored_plan(episode, "q2").searched and next_plan_number(episode) == 3
