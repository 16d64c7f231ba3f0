from tests.episodes.told import briefing
from tests.kit.worlds import MAZE, exact_model
from tests.support.scripted import code, commit, commit_plan


def python(source):
    return "run_python", {"code": source}


def test_a_stored_plan_has_its_id_returned_and_is_shortened(script):
    detour = ["4", "3", *MAZE[0]]
    storing = python(f"[store_plan({detour}), store_plan('43')]")
    episode, answers = script(
        code(exact_model("maze")), ("run_bfs", {}), storing, commit_plan("p4")
    )
    ids, long, short, loop = answers[2].text.splitlines()
    assert ids == "['p2', 'p3']"
    assert long.startswith("Plan p2, 29 actions") and "clears the level at move 29" in long
    assert short.startswith("A shorter plan does the same: p4, 27 actions")
    assert loop == "Plan p3, 2 actions: 4 3. In the model it does not clear the level."
    assert (episode.level, episode.steps) == (1, 27)


def test_the_player_is_told_when_its_variables_are_gone(script):
    calls = ["kept = 1\nkept", "kept", "import os; os._exit(1)", "'kept' in dir()"]
    _, answers = script(*map(python, calls))
    assert [answer.text for answer in answers[:2]] == ["1", "1"]
    assert answers[3].text == (
        "The interpreter is fresh: the variables of earlier calls are gone.\nFalse"
    )


def test_the_controls_scripts_see_no_world_model(script):
    _, answers = script(python("{'model', 'store_plan', 'grid'} & set(dir())"), world_model=False)
    assert answers[0].text == "{'grid'}"


def test_a_repeated_run_bfs_goes_on(script):
    search = "run_bfs", {"max_edges": 150}
    episode, answers = script(code(exact_model("maze")), search, search)
    first, second = (event.report for event in episode.searches[-2:])
    assert second.continued and second.edges > first.edges
    assert "with the earlier calls" in answers[2].text


def test_variables_outlast_revisions_commits_and_a_model_that_does_not_load(script):
    exact, look = exact_model("maze"), python("kept, twice(2)")
    define = python("kept = 1\ndef twice(n): return 2 * n")
    changes = code(exact), code(exact + "\n"), commit("4", "4"), code("1 / 0")
    _, answers = script(define, *(call for change in changes for call in (change, look)))
    assert [answer.text for answer in answers[2::2]] == ["(1, 4)"] * 4


def test_the_briefing_states_the_runs_own_limits(script):
    told = briefing(script()[0], sandbox={"python_seconds": 7, "memory_mb": 512}).text
    assert "A script may run for 7 s and print 8,000 characters" in told and "512 MB" in told


def test_the_player_is_told_of_a_variable_that_will_not_last(script):
    _, answers = script(code(exact_model("maze")), python("import numpy as np; state = kept = 1"))
    assert answers[1].text.endswith(
        "Your values of state will not last: those names are set anew each call."
    )
