import os
import random
import time
from itertools import product

import numpy as np
import pytest

from arc_agent.text import searches
from events.actions import Action
from tests.kit.solutions import SOLUTIONS
from tests.kit.worlds import CORRIDOR, exact_model, history, played
from worldmodel.digests import key_digest
from worldmodel.keys import state_digest
from worldmodel.search.planning import solve
from worldmodel.search.problem import Budget, Problem

# Eighteen switches; the goal is all on. Breadth-first search meets every subset on the way.
SWITCHES = """\
def ground(grid, level): return frozenset()
def actions(on): return [Action(6, x, 0) for x in range(COUNT)]
def step(on, action): return on ^ {action.x}
def is_goal(on): return len(on) == COUNT
"""
# Dials that only turn in order, among decoys that multiply the states.
DIALS = """\
def ground(grid, level): return (0, (0,) * 12)
def actions(state): return [Action(6, x, 0) for x in range(13)]
def step(state, action):
    dial, decoys = state
    if action.x == 12:
        return dial + 1, decoys
    return dial, decoys[:action.x] + (1 - decoys[action.x],) + decoys[action.x + 1:]
def is_goal(state): return state[0] == 40
"""


def written(report):
    return [str(action) for action in report.plan]


@pytest.mark.parametrize("game", ["maze", "push", "flip"])
def test_the_shortest_plan_of_each_bundled_level(sandboxed, game):
    levels, done = SOLUTIONS[f"{game}-v1"], []
    for level in levels:
        found = sandboxed(exact_model(game), played(game, done)).search(use_heuristic=False)
        assert (len(found.plan), found.shortest) == (len(level), True)
        done += written(found)
    assert played(game, done)[-1].state == "WIN"


@pytest.mark.parametrize("seed", range(60))
def test_search_agrees_with_brute_force_on_random_worlds(seed):
    chance = random.Random(seed)
    size, keys = chance.randint(3, 9), [Action(1), Action(2), Action(3)]
    edges = {(node, key): chance.randrange(size) for node in range(size) for key in keys}
    goal, dead = chance.randrange(1, size), chance.randrange(1, size)

    def wins(plan, node=0):
        for number, key in enumerate(plan, 1):
            if (node := edges[node, key]) in (goal, dead):
                return node == goal and number == len(plan)
        return False

    plans = (plan for length in range(1, size) for plan in product(keys, repeat=length))
    best = next(filter(wins, plans), None)
    problem = Problem(
        0,
        lambda *edge: edges[edge],
        lambda _: keys,
        state_digest,
        goal.__eq__,
        dead.__eq__,
        lambda _: 0,
    )
    reports = {
        method: solve(problem, Budget(time.monotonic() + 60), method)
        for method in ("bfs", "astar", "greedy")
    }
    assert {report["outcome"] for report in reports.values()} == {"found" if best else "exhausted"}
    if best:
        assert reports["bfs"]["plan"] == [str(key) for key in best]
        assert len(reports["astar"]["plan"]) == len(best)


@pytest.mark.parametrize("goal", [None, "{11, 12, 3, 5, 9, 1, 8} <= state", "len(state) > 13"])
def test_any_number_of_workers_gives_one_cores_answer(sandboxed, goal):
    model = sandboxed(SWITCHES + "COUNT = 13", history())
    alone = model.search(workers=1, goal=goal, method="bfs")
    for workers in (2, 3):
        shared = model.search(workers=workers, goal=goal, method="bfs")
        assert shared.workers == workers
        assert (shared.outcome, shared.plan) == (alone.outcome, alone.plan)
        assert shared.plan or (shared.states, shared.edges) == (alone.states, alone.edges)


def test_keys_that_only_their_own_equality_can_compare_fall_back_to_one_worker(sandboxed):
    wrapped = """
class Key:
    def __init__(self, on): self.on = on
    def __eq__(self, other): return self.on == other.on
    def __hash__(self): return hash(self.on)
key, COUNT = Key, 12
"""
    found = sandboxed(SWITCHES + wrapped, history()).search(workers=2)
    assert (len(found.plan), found.workers) == (12, 1)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_digests_are_equal_exactly_when_keys_are():
    assert key_digest((1, 2.0, frozenset({8, 0}))) == key_digest(
        (True, np.int8(2), frozenset({0, 8}))
    )
    keys = [*product(range(-3, 4), repeat=3), (), frozenset(), "1", b"1", 1, None, ((1,),), (1,)]
    assert len(set(map(key_digest, keys))) == len(keys)
    if (child := os.fork()) == 0:
        os._exit(key_digest(("fresh", 7.0)) % 200)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == key_digest(("fresh", 7)) % 200


def test_novelty_solves_what_breadth_first_cannot_in_the_same_budget(sandboxed):
    model = sandboxed(DIALS, history())
    assert model.search(method="bfs", max_edges=50_000).outcome == "budget"
    found = model.search(max_edges=50_000)
    assert (found.outcome, found.method, found.shortest) == ("found", "novelty", False)
    assert found.edges <= 50_000


def test_a_heuristic_turns_the_search_into_a_star(sandboxed):
    model = sandboxed(SWITCHES + "COUNT = 30\ndef heuristic(on): return COUNT - len(on)", history())
    found = model.search()
    assert (found.method, len(found.plan), found.shortest) == ("astar", 30, False)
    assert len(model.search(method="greedy").plan) == 30


def test_an_inline_subgoal(sandboxed):
    assert written(sandboxed(CORRIDOR, history()).search(goal="state == 2")) == ["4", "4"]
    assert written(sandboxed(CORRIDOR, history()).search(goal="lambda x: x == 1")) == ["4"]


def test_the_default_clicks_are_the_objects_of_the_real_frame(sandboxed):
    source = "def step(grid, a): return a\ndef is_goal(a): return (a.x, a.y) == (0, 0)"
    assert written(sandboxed(source, history(legal=(6,))).search()) == ["6:0,0"]


def test_an_exhausted_search_says_what_varied(sandboxed):
    source = """
from collections import namedtuple
State = namedtuple("State", "x door")
def ground(grid, level): return State(0, False)
def step(state, action): return state._replace(x=min(state.x + 1, 4))
"""
    report = sandboxed(source, history()).search()
    assert (report.outcome, report.depth, report.states) == ("exhausted", 4, 5)
    assert report.varied == {"x": 5, "door": 1} and report.step_microseconds > 0


@pytest.mark.parametrize("workers", [1, 2])
def test_time_and_memory_limits_end_a_search_cleanly(sandboxed, workers):
    endless = SWITCHES + "COUNT = 40\n"
    late = sandboxed(endless, history()).search(seconds=0.3, method="bfs", workers=workers)
    assert (late.outcome, late.stopped) == ("budget", "time") and late.frontier > 0
    heavy = endless + "def key(on): return on, bytes(len(on)) * 2000"
    full = sandboxed(heavy, history(), memory_mb=256).search(method="bfs", workers=workers)
    assert (full.outcome, full.stopped) == ("budget", "memory")


def test_exceptions_are_counted_and_shown(sandboxed):
    report = sandboxed(CORRIDOR.replace("max(x - 1, 0)", "{}[x]"), history()).search()
    assert (len(report.plan), report.shortest) == (5, False)
    assert (report.errors[0].line, report.errors[0].count) == (9, 5)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("state[0] += 1; return state", "step changes its argument"),
        ("return [__import__('random').random()]", "step is not deterministic"),
        ("return [object()]", "needs key(state)"),
    ],
)
def test_a_step_that_breaks_the_contract_is_named(sandboxed, step, message):
    source = f"def ground(grid, level): return [0]\ndef step(state, action): {step}"
    report = sandboxed(source, history()).search()
    assert report.outcome == "error" and message in report.errors[0].message


def test_a_plan_names_its_first_untested_branch(sandboxed):
    source = CORRIDOR.replace(
        "    if action.id == 4:", "    if x == 3:\n        x += 1\n    if action.id == 4:"
    )
    found = sandboxed(source, history(("4", 1))).search()
    assert (found.untested.step, found.untested.line, found.untested.source) == (3, 7, "if x == 3:")
    assert sandboxed(CORRIDOR, history(("4", 1))).search().untested is None


@pytest.mark.parametrize(
    ("fault", "message"), [("while True: pass", "time limit"), ("1 / 0", "ZeroDivisionError")]
)
def test_a_plan_is_kept_when_tracing_its_branches_fails(sandboxed, fault, message):
    traced = "import sys\nif sys.monitoring.get_tool(sys.monitoring.COVERAGE_ID):\n    " + fault
    found = sandboxed(CORRIDOR + traced, history(), seconds=0.3).search()
    assert written(found) == ["4"] * 5 and message in found.tracing_error.message
    assert "could not be checked for untested branches" in searches.search(found)


def test_a_plan_is_simulated_again_before_it_is_returned(sandboxed):
    # The door opens only once, and lies deeper than the first edges, which are run twice.
    source = """
opened = []
def ground(grid, level): return 0
def actions(x): return [Action(4)]
def step(x, action):
    if x == 100:
        opened.append(True)
        return 101 if len(opened) == 1 else 100
    return x + 1
def is_goal(x): return x == 101
"""
    report = sandboxed(source, history()).search()
    assert report.outcome == "error" and "fails when it is replayed" in report.errors[0].message


def test_a_plan_that_ends_both_goal_and_dead_says_so(sandboxed):
    assert sandboxed(CORRIDOR + "def is_dead(x): return x == 5", history()).search().ends_dead
