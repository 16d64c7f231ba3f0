"""What a search offers when its plan rests on a guess, or when a program knows no win."""

import pytest

from tests.kit.worlds import CORRIDOR, history
from worldmodel.host.requests import PreviewRequest

# History has gone right and down. The body of `step` ends with the rule under test.
FIELD = """\
def ground(grid, level): return 0, 0
def actions(state): return [Action(4), Action(2)]
def render(state): return np.full((64, 64), -1)
def is_goal(state): return state == {goal}
def step(state, action):
    x, y = (min(state[0] + 1, 6), state[1]) if action.id == 4 else (state[0], min(state[1] + 1, 6))
    if {guess}:
        return {outcome}
    return x, y
"""
WALKED = history(("4", 0), ("2", 0), ("0", 0), legal=(2, 4))
FOGGY = CORRIDOR.replace(
    "    if action.id == 4:", "    if {}: return UNKNOWN\n    if action.id == 4:"
)


def written(plan):
    return "".join(map(str, plan))


def field(sandboxed, end, guess, outcome="x, y", **request):
    source = FIELD.format(goal=end, guess=guess, outcome=outcome)
    return sandboxed(source, WALKED).search(**request)


@pytest.mark.parametrize("asked", [{}, {"goal": "state == (2, 2)"}])
def test_among_equal_plans_a_tested_one_is_chosen(sandboxed, asked):
    found = field(sandboxed, (9, 9) if asked else (2, 2), "(x, y) == (2, 0)", **asked)
    assert (written(found.plan), found.shortest, found.untested) == ("4242", True, None)
    assert not found.probe and not found.tested_plan


def test_a_longer_tested_plan_is_offered_beside_the_shortest(sandboxed):
    found = field(sandboxed, (3, 3), "(x, y) == (2, 0)", "3, 3")
    assert (written(found.plan), found.shortest, found.untested.step) == ("44", True, 2)
    assert written(found.tested_plan) == "424422"


def test_among_equal_plans_the_one_that_meets_the_guess_first_is_chosen(sandboxed):
    found = field(sandboxed, (4, 3), "y == 2")
    assert (written(found.plan), found.untested.step, found.probe) == ("2244442", 2, None)


def test_a_guess_that_the_plan_meets_late_gets_a_short_probe(sandboxed):
    found = field(sandboxed, (6, 0), "(x, y) in ((5, 0), (0, 2))")
    assert (written(found.plan), found.untested.step) == ("444444", 5)
    assert written(found.probe.plan) == "22" and "line 7" in found.probe.question


def test_a_cache_in_the_world_model_does_not_make_a_guess_pass_for_tested(sandboxed):
    source = FIELD.format(goal=(3, 3), guess="wet(y)", outcome="x, y")
    source += "import functools\n@functools.cache\ndef wet(y): return True if y == 2 else False"
    found = sandboxed(source, WALKED).search()
    assert found.untested and not found.tested_plan


def test_with_no_known_win_the_nearest_unknown_step_is_offered(sandboxed):
    steps = history(("4", 1), ("3", 0))
    found = sandboxed(FOGGY.format("x == 2"), steps).search()
    assert (found.outcome, found.unknown_edges > 0, found.errors) == ("exhausted", True, ())
    assert (written(found.probe.plan), found.after_reset) == ("443", None)


def test_an_unknown_step_that_history_has_played_is_not_offered_again(sandboxed):
    steps = history(("4", 1), ("4", 2), ("3", 1))
    assert written(sandboxed(FOGGY.format("x == 2"), steps).search().probe.plan) == "44"


def test_with_no_goal_an_action_that_was_never_played_is_offered(sandboxed):
    steps = history(("4", 1), ("3", 0), legal=(3, 4, 7))
    found = sandboxed(CORRIDOR.split("def is_goal")[0], steps).search(max_edges=50)
    assert (found.outcome, written(found.probe.plan)) == ("budget", "7")


def test_rivals_are_told_apart_only_by_outcomes_that_they_know(sandboxed):
    source = FOGGY.format("x == 1 and action.id == 3 and BACK == 3")
    source = source.replace("x - 1", "x - BACK") + 'UNKNOWNS = {"BACK": [1, 3]}'
    found = sandboxed(source, history()).search(operation="experiment")
    assert (written(found.plan), found.errors) == ("443", ())


def test_a_preview_ends_at_an_unknown_step_and_says_nothing_of_the_rest(sandboxed):
    model = sandboxed(FOGGY.format("x == 2"), history(("4", 1), ("3", 0)))
    request = PreviewRequest(tuple("344444"), waste=True, max_edges=100, traced=True)
    found = model._run(model._sandboxes.preview(request))
    assert (found.preview.ending, found.preview.moves, found.preview.no_ops) == ("unknown", 4, (1,))
    assert (found.preview.gap, found.plan) == ("The outcome is not known.", ())
    assert not found.errors and not found.tracing_error


def test_no_plan_or_probe_rests_on_chance(sandboxed):
    source = FOGGY.format("x == 2").replace("UNKNOWN", "one_of([1, 3])")
    steps = history(("4", 1), ("4", 2), ("4", 3), ("3", 2), ("3", 1))
    found = sandboxed(source, steps).search()
    assert (found.outcome, found.unknown_edges, found.probe) == ("exhausted", 2, None)
