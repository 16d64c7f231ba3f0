from events.types import ActionsCommitted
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


def test_a_shared_plan_without_an_experiment_keeps_its_id_to_itself(script):
    agreeing = 'UNKNOWNS = {"UNUSED": [0, 1]}\n' + MAZE
    subgoal = search(goal="state.player == (3, 2)")
    episode, answers = script(code(agreeing), EXPERIMENT, subgoal, commit_plan("p1"))

    assert "Plan p1, 27 actions" in answers[1].text and "Plan p2: 1 actions" in answers[2].text
    assert (episode.steps, episode.level) == (27, 1)


def test_the_log_names_the_plan_that_latest_stood_for(script, tmp_path):
    script(code(MAZE), search(), search(), commit_plan("latest"))
    assert [commit.plan_id for commit in logged(tmp_path / "run", ActionsCommitted)] == ["p2"]
