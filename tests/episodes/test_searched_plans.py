from events.types import ActionsCommitted
from tests.kit.commands import logged
from tests.kit.worlds import MAZE, exact_model
from tests.support.scripted import code, commit, commit_plan, search

# The goal can be reached only under the first rival, which the first step refutes.
REFUTED_AT_ONCE = exact_model("maze").replace("BURN = 1", 'UNKNOWNS = {"BURN": [0, 1]}') + (
    "\nat_the_exit = is_goal\ndef is_goal(state): return at_the_exit(state) and BURN == 0"
)


def test_the_rest_of_a_searched_plan_is_simulated_again_after_unknowns_are_pruned(script):
    episode, answers = script(code(REFUTED_AT_ONCE), search(), commit_plan("latest"))
    assert episode.steps == 1 and "the rest of the plan misses its goal" in answers[2].text


def test_a_typed_plan_is_played_as_it_is_and_its_shorter_length_is_told(script):
    episode, answers = script(code(exact_model("maze")), commit("4", "3", *MAZE[0]))
    assert f"In the model, {len(MAZE[0])} actions do the same" in answers[1].text
    assert episode.steps == len(MAZE[0]) + 2


def test_a_plan_counts_as_searched_only_under_the_revision_that_found_it(script, tmp_path):
    exact = exact_model("maze")
    aimless, two_more = exact + "\ndel is_goal", commit_plan("rest", first=2)
    script(
        *(code(exact), code(aimless), commit_plan("p1", first=2)),
        *(code(exact), commit_plan("latest", first=2), two_more),
        *(code(aimless), two_more, two_more),
    )
    commits = logged(tmp_path / "run", ActionsCommitted)
    assert [commit.searched for commit in commits] == [False, True, True, False, False]
