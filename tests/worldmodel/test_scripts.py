"""What `run_python` keeps between calls."""

from tests.kit.worlds import CORRIDOR, history


def test_variables_last_while_the_history_and_the_world_model_move_on(sandboxed):
    model = sandboxed(CORRIDOR, history())
    assert model.python("seen = [state]\ndef now(): return states[-1], len(timeline)").fresh
    model.check(history(("4", 1))[-1])
    later = model.python("seen, now()")
    assert (later.output, later.fresh) == ("([0], (1, 2))\n", False)
    model.episode.source, model.episode.revision = CORRIDOR + "NEW = 7", 2
    assert model.python("seen, model.NEW").output == "([0], 7)\n"


def test_a_script_may_replace_a_helper_but_not_the_present(sandboxed):
    model = sandboxed(CORRIDOR, history(("4", 1)))
    model.python("def search(): return 'mine'\nstate = grid = None")
    for _ in range(2):
        assert model.python("search(), state, grid.shape").output == "('mine', 1, (64, 64))\n"


def test_a_change_to_the_world_model_does_not_last(sandboxed):
    model = sandboxed(CORRIDOR + "WALLS = [1]", history())
    model.python("kept = 1\nmodel.WALLS.append(2)")
    assert model.python("kept, model.WALLS").output == "(1, [1])\n"


def test_a_timeout_returns_the_output_and_keeps_the_variables(sandboxed):
    model = sandboxed(CORRIDOR, history(), seconds=0.5, python_seconds=0.5)
    late = model.python("count = 3\nprint('so far')\nwhile True: pass")
    assert late.output == "so far\n" and "time limit" in late.error.message
    assert model.python("count").output == "3\n"


def test_code_that_has_to_be_killed_returns_its_output_and_the_next_is_fresh(
    sandboxed, monkeypatch
):
    monkeypatch.setattr("worldmodel.host.pool._GRACE_SECONDS", 0.5)
    model = sandboxed(CORRIDOR, history(), seconds=0.5, python_seconds=0.5)
    model.python("count = 3\nprint('earlier')")
    assert model.python("print('so far')\nsum(range(10**14))").output == "so far\n"
    after = model.python("count")
    assert after.fresh and "NameError" in after.error.message


def test_nothing_is_said_to_be_lost_after_a_script_without_variables(sandboxed):
    model = sandboxed(CORRIDOR, history())
    assert [model.python("1").fresh for _ in range(2)] == [True, False]


def test_an_error_in_an_earlier_scripts_function_is_placed_at_the_call(sandboxed):
    model = sandboxed(CORRIDOR, history())
    model.python("def broken():\n\n\n    return 1 / 0")
    error = model.python("\nbroken()").error
    assert (error.line, error.source) == (2, "broken()") and "ZeroDivision" in error.message


def test_the_variables_that_were_idle_longest_make_room(sandboxed, monkeypatch):
    monkeypatch.setattr("worldmodel.host.pool._MOST_KEEPING", 1)
    first, second = (sandboxed(CORRIDOR, history()) for _ in range(2))
    first.python("kept = 1")
    second.python("kept = 2")
    assert not second.python("kept").fresh and first.python("kept").fresh


def test_plans_that_were_stored_before_an_error_are_kept_and_judged(sandboxed):
    result = sandboxed(CORRIDOR, history()).python("store_plan('43'), store_plan('434'), 1 / 0")
    assert [(plan.forecast, len(plan.shorter)) for plan in result.plans] == [
        ("ends where it began", 0),
        ("does not clear the level", 1),
    ]
