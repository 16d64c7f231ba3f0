import pytest

from tests.kit.worlds import history

STATELESS = """
GOAL = ENTRY_GRID[0].index(9) + 2 + CURRENT_LEVEL

def step(grid, action, x=None, y=None):
    at = grid[0].index(9)
    grid[0][at] = 0
    at = at + 1 if action == 4 else max(at - 1, 0)
    grid[0][at] = 9
    return grid, {"level_up": at == GOAL, "dead": False, "win": False}
"""
STATEFUL = """
def init_state(entry_grid):
    return {"moves": 0}

def predict(state, grid, action, x=None, y=None):
    state["moves"] += action == 4
    return np.roll(grid, 1, axis=1).tolist(), {}, state

def is_bfs_goal(state, grid):
    return state["moves"] == 3

def bfs_heuristic(state, grid):
    return 3 - state["moves"]
"""


def test_a_stateless_model_backtests_and_plans_on_each_level(sandboxed):
    model = sandboxed(STATELESS, history(("4", 1), ("4", 10, 1), ("4", 11, 1)))
    assert model.backtest().certified
    assert [str(action) for action in model.search().plan] == ["4", "4"]


def test_each_step_is_fed_the_real_previous_grid(sandboxed):
    assert sandboxed(STATELESS, history(("4", 7), ("4", 8))).backtest().wrong == (1,)


def test_a_stateful_model_may_change_its_arguments(sandboxed):
    model = sandboxed(STATEFUL, history(("4", 1)))
    found = model.search(method="astar")
    assert model.backtest().certified
    assert (found.method, [str(action) for action in found.plan]) == ("astar", ["4", "4"])


def test_a_bare_grid_is_judged_by_is_win_condition(sandboxed):
    source = """
def step(grid, action, x=None, y=None): return np.roll(grid, 1, axis=1).tolist()
def is_win_condition(grid): return grid[0][2] == 9
"""
    assert sandboxed(source, history(("4", 1), ("4", 0, 1))).backtest().certified


HELPERS = "".join(
    f"def {name}(board, camera, base): raise ValueError\n"
    for name in ("render", "ground", "key", "actions", "observe")
)
OURS = "def step(state, action): return np.roll(state, 1, axis=1)\nimport numpy as np\n"
LOOKALIKES = "def init_state(): raise ValueError\ndef predict(state): raise ValueError\n"
GROUNDED = """
import numpy as np
def ground(grid, level): return [grid]
def step(state, action, x=None, y=None): return [np.roll(state[0], 1, axis=1)]
def render(state): return state[0]
"""


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(STATEFUL + HELPERS, id="predict, and helpers with our names"),
        pytest.param(STATEFUL + "def step(x, y): raise ValueError", id="predict, a helper step"),
        pytest.param(STATELESS + HELPERS + LOOKALIKES, id="Schema's step, and helpers"),
        pytest.param(OURS + LOOKALIKES, id="our step, and helpers with Schema's names"),
        pytest.param(GROUNDED, id="our step with spare parameters"),
    ],
)
def test_a_helper_does_not_choose_the_contract(sandboxed, source):
    report = sandboxed(source, history(("4", 1))).backtest()
    assert (report.errors, report.exact, report.certified) == ((), 1, True)
