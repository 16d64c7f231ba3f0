import pytest

from events.actions import Action
from tests.kit.worlds import CORRIDOR, exact_model, history, played

STRIDING = CORRIDOR.replace("x + 1", "x + STRIDE").replace("x == 5", "x >= 5")
OVERALL = STRIDING + 'UNKNOWNS = {"STRIDE": [1, 2, 5]}\n'
PER_LEVEL = STRIDING + 'LEVEL_UNKNOWNS = {"STRIDE": [1, 2, 5]}\n'


def test_history_prunes_the_rivals(sandboxed):
    assert sandboxed(OVERALL, history()).backtest().survivors == 3
    report = sandboxed(OVERALL, history(("4", 2))).backtest()
    assert (report.certified, report.unknowns) == (True, {"STRIDE": ("2",)})


def test_level_unknowns_are_fitted_on_each_level_and_others_are_not(sandboxed):
    steps = history(("4", 0, 1), ("4", 2, 1))
    assert not sandboxed(OVERALL, steps).backtest().certified
    report = sandboxed(PER_LEVEL, steps).backtest()
    assert report.certified
    assert (report.earlier_levels, report.unknowns) == ({0: {"STRIDE": ("5",)}}, {"STRIDE": ("2",)})


def test_a_live_step_misses_only_when_no_survivor_fits(sandboxed):
    fits, fails = history(("4", 2))[1], history(("4", 3))[1]
    check = sandboxed(OVERALL, history()).check(fits)
    assert (check.mismatch, check.pruned) == (None, {"STRIDE": ("2",)})
    assert sandboxed(OVERALL, history()).check(fails).mismatch.step == 1


def test_a_step_that_every_rival_missed_narrows_nothing_on_it_or_after_it(sandboxed):
    # After the miss at 3, a stride of 2 would reach 4 by luck.
    report = sandboxed(OVERALL, history(("4", 3), ("4", 4))).backtest()
    assert (report.wrong, report.unknowns) == ((1,), {"STRIDE": ("1", "2", "5")})


def test_each_combination_is_a_module_of_its_own(sandboxed):
    cached = OVERALL.replace("def step", "import functools\n@functools.cache\ndef step")
    assert sandboxed(cached, history(("4", 2), ("4", 4))).backtest().unknowns == {"STRIDE": ("2",)}


def test_a_searched_plan_is_simulated_again_after_pruning(sandboxed):
    source = CORRIDOR.replace("x + 1", "x + STRIDE") + 'UNKNOWNS = {"STRIDE": [1, 2]}'
    rest = [Action(4)] * 4
    assert sandboxed(source, history()).check(history(("4", 1))[1], rest).plan_holds
    assert not sandboxed(source, history()).check(history(("4", 2))[1], rest).plan_holds


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ('UNKNOWNS = {"STRIDE": [1]}\nSTRIDE = 1', "cannot be assigned"),
        ('UNKNOWNS = {"STRIDE": [1]}\ndef f():\n global STRIDE\n STRIDE = 2', "cannot be assigned"),
        ('UNKNOWNS = {"STRIDE": list(range(3))}', "as a literal"),
        ('UNKNOWNS = {"STRIDE": []}', "as a literal"),
        ('UNKNOWNS = {"A": [1]}\nLEVEL_UNKNOWNS = {"A": [1]}', "in both"),
        (f'UNKNOWNS = {{"A": {[*range(17)]}, "B": {[*range(16)]}}}', "272 combinations"),
    ],
)
def test_a_bad_declaration_is_a_load_error(sandboxed, ending, message):
    report = sandboxed(STRIDING + ending, history()).backtest()
    assert not report.loaded and message in report.errors[0].message


def test_an_experiment_tells_rivals_apart_on_a_bundled_game(sandboxed):
    source = exact_model("maze").replace("BURN = 1", 'UNKNOWNS = {"BURN": [3, 1]}')
    model = sandboxed(source, played("maze", []))
    found = model.search(operation="experiment")
    assert len(found.plan) == 1 and not found.shared_plan
    assert [(rival.values, rival.plan_length) for rival in found.rivals] == [
        ("BURN=3", None),
        ("BURN=1", 27),
    ]
    assert found.rivals[0].predicts != found.rivals[1].predicts
    check = model.check(played("maze", map(str, found.plan))[1])
    assert (check.mismatch, check.pruned) == (None, {"BURN": ("1",)})


def test_the_experiment_is_the_shortest_and_a_shared_plan_is_offered(sandboxed):
    source = CORRIDOR.replace("max(x - 1, 0)", "max(x - BACK, 0)") + 'UNKNOWNS = {"BACK": [1, 2]}'
    found = sandboxed(source, history()).search(operation="experiment")
    assert [str(action) for action in found.plan] == ["4", "4", "3"]
    assert found.shared_plan == (Action(4),) * 5
