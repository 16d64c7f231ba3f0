import numpy as np
import pytest

from arc_agent.text.backtests import backtest
from arc_agent.text.code import code_error
from events.frames import decode_frames
from tests.kit.worlds import CORRIDOR, all_actions, dot, exact_model, history, played


@pytest.mark.parametrize("game", ["maze", "push", "flip"])
def test_an_exact_model_is_certified_on_a_whole_game(sandboxed, game):
    actions = all_actions(f"{game}-v1")
    report = sandboxed(exact_model(game), played(game, actions)).backtest()
    assert (report.certified, report.checked, report.exact) == (True, len(actions), len(actions))
    assert report.claimed == 1


@pytest.mark.parametrize(
    ("moves", "skipped", "told"),
    [
        ([], {}, ""),
        ([("0", 0)], {"reset": 1}, " Skipped 1 step: 1 for RESET."),
        ([("4", None), ("4", 2)], {"frame_lost": 1, "no_state": 1}, " Skipped 2 steps: 1 for a"),
    ],
)
def test_a_model_that_no_step_has_tested_is_untested(sandboxed, moves, skipped, told):
    model = sandboxed("def step(state, action): return 1 / 0", history(*moves))
    report = model.backtest()
    assert (report.untested, report.certified, report.skipped) == (True, False, skipped)
    assert backtest(model.episode, report).startswith(
        f"Untested: no step has tested the model.{told}"
    )


def test_a_live_step_says_that_it_was_skipped_and_the_first_checked_one_certifies(sandboxed):
    steps = history(("0", 0), ("4", 1))
    model = sandboxed(CORRIDOR, steps[:1])
    checks = [model.check(step) for step in steps[1:]]
    standings = [(check.skipped, check.untested, check.certified) for check in checks]
    assert standings == [("reset", True, False), (None, False, True)]


@pytest.mark.parametrize(("rule", "wrong"), [("x + 1", ()), ("1 / 0", (2, 3))])
def test_without_an_opening_frame_the_first_frame_there_is_gives_the_state(sandboxed, rule, wrong):
    lost = history(("0", None))[1].model_copy(update={"step": 0})
    steps = [lost, *history(("4", 1), ("4", 2), ("4", 3))[1:]]
    report = sandboxed(CORRIDOR.replace("x + 1", rule), steps).backtest()
    assert (report.checked, report.skipped) == (2, {"first_frame": 1})
    assert (report.wrong, report.certified) == (wrong, not wrong)


def test_a_win_clears_the_level_though_the_game_does_not_count_it(sandboxed):
    moves = [("4", 1), ("4", 2), ("4", 3), ("4", 4), ("4", 5, 0, "WIN")]
    assert sandboxed(CORRIDOR, history(*moves)).backtest().certified


def test_a_miss_comes_with_its_prediction_and_the_state_is_threaded_on(sandboxed):
    report = sandboxed(CORRIDOR, history(("4", 1), ("4", 3), ("4", 4))).backtest()
    assert (report.certified, report.wrong) == (False, (2, 3))
    assert (decode_frames(report.mismatches[0].predicted)[0] == dot(2)).all()


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (("4", 1, 1), "the level was cleared, but is_goal was False"),
        (("4", 1, 0, "GAME_OVER"), "the game was over, but is_dead was False"),
    ],
)
def test_goal_and_death_are_checked_on_every_step(sandboxed, move, cause):
    assert sandboxed(CORRIDOR, history(move)).backtest().mismatches[0].causes == (cause,)


def test_goal_wins_over_death_and_neither_frame_is_checked(sandboxed):
    source = CORRIDOR + "def is_dead(x): return x == 5"
    moves = [("4", 1), ("4", 2), ("4", 3), ("4", 4), ("4", 2, 1), ("4", 3, 1)]
    assert sandboxed(source, history(*moves)).backtest().exact == 6


def test_reset_is_skipped_and_grounds_anew(sandboxed):
    report = sandboxed(CORRIDOR, history(("4", 1), ("0", 3), ("4", 4))).backtest()
    assert (report.certified, report.checked) == (True, 2)


def test_a_gap_skips_to_the_next_grounding(sandboxed):
    report = sandboxed(CORRIDOR, history(("4", None), ("4", 9), ("0", 0), ("4", 1))).backtest()
    assert (report.certified, report.checked) == (True, 1)


@pytest.mark.parametrize(("masked", "claimed"), [("0, 0", 0.5), ("0, :", 0)])
def test_half_of_the_changed_cells_must_be_claimed(sandboxed, masked, claimed):
    source = CORRIDOR.replace("    return grid", f"    grid[{masked}] = -1\n    return grid")
    report = sandboxed(source, history(("4", 1))).backtest()
    assert (report.exact, report.claimed, report.certified) == (1, claimed, claimed >= 0.5)


def test_an_exception_spoils_steps_up_to_the_next_grounding_and_is_reported_once(sandboxed):
    source = CORRIDOR.replace("return max(x - 1, 0)", "return 1 // 0")
    moves = [("4", 1), ("3", 0), ("4", 1), ("0", 0), ("4", 1)]
    report = sandboxed(source, history(*moves)).backtest()
    (error,) = report.errors
    assert report.wrong == (2, 3)
    assert (error.step, error.line, error.source, error.count) == (2, 9, "return 1 // 0", 1)


def test_by_default_the_state_is_the_grid(sandboxed):
    source = "import numpy as np\ndef step(grid, action): return np.roll(grid, 1, axis=1)"
    assert sandboxed(source, history(("4", 1), ("4", 2))).backtest().certified


def test_observe_sees_every_frame_after_the_check(sandboxed):
    source = CORRIDOR + "def observe(x, frames): return int(np.argmax(frames[0][0]))"
    animated = np.array([dot(3), dot(1)])
    assert sandboxed(source, history(("4", animated), ("4", 4))).backtest().certified


def test_a_state_that_is_no_grid_is_said_to_need_render(sandboxed):
    source = "def ground(grid, level): return 1, (2, 3)\ndef step(state, action): return state"
    report = sandboxed(source, history(("4", 1))).backtest()
    assert "the model needs render(state)" in report.errors[0].message


def test_a_grid_of_the_wrong_shape_is_named(sandboxed):
    report = sandboxed(CORRIDOR + "def render(x): return [1, 2]", history(("4", 1))).backtest()
    assert "render must give a 64×64 grid" in report.errors[0].message


def test_a_warm_sandbox_runs_only_the_new_step(sandboxed):
    source = CORRIDOR.replace("    if action.id == 4", "    CALLS.append(x)\n    if action.id == 4")
    steps = history(("4", 1), ("4", 2), ("3", 1))
    model = sandboxed(source + "CALLS = []", steps[:3])
    model.backtest()
    check = model.check(steps[3])
    assert check.warm and check.certified and check.claimed == 2
    assert model.python("model.CALLS").output == "[0, 1, 2]\n"


def test_an_evicted_sandbox_is_rebuilt_with_the_same_verdict(sandboxed):
    steps = history(("4", 1), ("4", 7))
    first = sandboxed(CORRIDOR, steps[:2], warm=1)
    first.backtest()
    sandboxed(CORRIDOR, steps, warm=1).backtest()
    check = first.check(steps[2])
    assert not check.warm and check.mismatch.step == 2


def test_an_error_names_its_function_and_line(sandboxed):
    source = CORRIDOR.replace("x + 1", "max(1 // n for n in (x,))")
    (error,) = sandboxed(source, history(("4", 1))).backtest().errors
    assert code_error(error).startswith("Error at step 1, line 8, in step: ZeroDivisionError")
