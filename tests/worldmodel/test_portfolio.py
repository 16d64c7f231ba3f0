"""The searches that run side by side, and their reports. Budgets in edges make them repeatable."""

import random
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from arc_agent.text import searches
from events.actions import Action
from tests.kit.worlds import CORRIDOR, history, played
from worldmodel.keys import StateKey
from worldmodel.search.clicks import ClickGroups
from worldmodel.search.clocks import find_clocks
from worldmodel.search.planning import expression, solve
from worldmodel.search.problem import Budget, Problem, reaches
from worldmodel.search.shortening import shorten

MOVES = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
KEYS = [Action(number) for number in MOVES]
# Four counters, each moved up or down. The goal is 40 actions away, among millions of states.
COUNTERS = """\
def ground(grid, level): return (0, 0, 0, 0)
def actions(state): return [Action(6, x, y) for x in range(4) for y in (0, 2)]
def step(state, a): return (*state[:a.x], state[a.x] + a.y - 1, *state[a.x + 1:])
def is_goal(state): return all(count == 10 for count in state)
"""
LOCKED = """\
from collections import namedtuple
State = namedtuple("State", "x has_key")
def ground(grid, level): return State(0, False)
def step(state, action):
    x = min(state.x + 1, 4)
    if x == 7:
        return State(x, True)
    return state._replace(x=x)
def is_goal(state): return state.has_key and state.x == 6
"""


def edges(count):
    return Budget(time.monotonic() + 60, count)


def problem(start, step, is_goal, actions=KEYS, is_dead=lambda state: False):
    return Problem(start, step, lambda _: actions, StateKey(start), is_goal, is_dead, None, True)


def walk(place, action):
    return place[0] + MOVES[action.id][0], place[1] + MOVES[action.id][1]


def keys(text):
    return [Action(int(number)) for number in text]


def test_the_goals_own_code_guides_a_search_that_has_no_heuristic(sandboxed):
    model = sandboxed(COUNTERS, history())
    assert model.search(method="bfs", max_edges=12_000).outcome == "budget"
    found = model.search(max_edges=12_000)
    assert (len(found.plan), found.shortest, found.stopped) == (40, False, "edges")
    assert 5 < found.lower_bound < 40
    assert f"No plan has under {found.lower_bound} actions" in searches.search(found)
    assert model.search(max_edges=12_000).model_dump(include={"plan", "edges", "states"}) == (
        found.model_dump(include={"plan", "edges", "states"})
    )


def test_an_overestimating_heuristic_does_not_keep_a_small_search_from_the_shortest_plan(sandboxed):
    source = """
def ground(grid, level): return 0
def step(x, action): return x + 1 if action.id == 4 else x + 4
def is_goal(x): return x == 9
def heuristic(x): return 100 if x in (4, 5, 8) else 2
"""
    found = sandboxed(source, history()).search()
    assert (len(found.plan), found.shortest, found.lower_bound) == (3, True, 3)


@pytest.mark.parametrize("seed", range(12))
def test_what_the_portfolio_claims_is_true_of_random_worlds(seed):
    chance, size = random.Random(seed), 4000
    leads = [[(node + chance.randint(-60, 60)) % size for _ in KEYS] for node in range(size)]
    dead = set(chance.sample(range(1, size), 400))
    world = problem(
        0, lambda node, a: leads[node][a.id - 1], (1500).__eq__, KEYS, dead.__contains__
    )
    exact, report = solve(world, edges(10**6), "bfs"), solve(world, edges(1000 * (seed + 3)))
    shortest = len(exact["plan"]) if "plan" in exact else float("inf")
    assert report["lower_bound"] <= shortest
    assert report["outcome"] in (exact["outcome"], "budget")
    if report["outcome"] == "found":
        assert reaches(world, keys(report["plan"]))
        assert len(report["plan"]) == shortest or not report["shortest"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_repeated_search_goes_on_and_repeats_no_edge(sandboxed, workers):
    model = sandboxed(COUNTERS.replace("== 10", "== 3"), history())
    whole = model.search(method="bfs", workers=1)
    first = model.search(method="bfs", max_edges=whole.edges // 2)
    assert first.can_go_on and "The same call goes on from here" in searches.search(first)
    second = model.search(method="bfs", workers=workers, resume=True)
    assert (second.continued, second.plan, second.can_go_on) == (True, whole.plan, False)
    assert second.edges == whole.edges if workers == 1 else second.workers == 2


def test_a_search_that_began_on_one_core_goes_on_with_two(sandboxed):
    model = sandboxed(COUNTERS, history())
    first = model.search(max_edges=8000)
    second = model.search(seconds=1, workers=2, resume=True)
    assert second.continued and second.edges > first.edges
    assert second.lower_bound >= first.lower_bound and len(second.plan) == 40


def test_a_new_step_or_goal_starts_the_search_afresh(sandboxed):
    model = sandboxed(COUNTERS + "def render(state): return [[-1] * 64] * 64", history())
    model.search(max_edges=500)
    assert not model.search(max_edges=500, goal="state[0] == 99", resume=True).continued
    model.episode.timeline += history(("6:0,0", 0))[1:]
    assert not model.search(max_edges=500, goal="state[0] == 99", resume=True).continued
    assert model.search(max_edges=500, goal="state[0] == 99", resume=True).edges == 1000


def test_a_slow_step_ends_in_time_and_says_why(sandboxed):
    slow = COUNTERS.replace("def step(state, a): return", "def step(state, a): return rest() or")
    model = sandboxed(slow + "import time\ndef rest(): time.sleep(0.2)", history(), seconds=1)
    report = model.search(seconds=1.5)
    assert (report.outcome, report.stopped, report.errors) == ("budget", "time", ())


@pytest.mark.parametrize(("has_heuristic", "distance"), [(True, 15), (False, 8), (True, 90)])
def test_a_slow_step_spends_its_few_edges_on_the_way_to_the_goal(
    monkeypatch, has_heuristic, distance
):
    now = 0.0

    def step(place, action):
        nonlocal now
        now += 0.2
        return walk(place, action)

    def heuristic(place):
        return abs(place[0] - distance) + abs(place[1])

    for name, module in list(sys.modules.items()):
        if name.startswith("worldmodel.search."):
            clock = SimpleNamespace(monotonic=lambda: now, perf_counter=lambda: now)
            monkeypatch.setattr(module, "time", clock, raising=False)
            monkeypatch.setattr(module, "monotonic", clock.monotonic, raising=False)
    world = problem(
        (0, 0), step, expression(SimpleNamespace(names={}), f"state == ({distance}, 0)")
    )
    report = solve(replace(world, heuristic=heuristic if has_heuristic else None), Budget(30))
    assert len(report.get("plan", ())) == (distance if distance < 90 else 0)
    assert now < 31


def test_a_search_that_fills_its_memory_keeps_its_plan(sandboxed):
    heavy = COUNTERS + "def heuristic(state): return 3 * sum(abs(10 - count) for count in state)\n"
    heavy += "def key(state): return repr(state) + ' ' * 50_000"
    found = sandboxed(heavy, history(), memory_mb=256).search(workers=1)
    assert (len(found.plan), found.stopped, found.can_go_on) == (40, "memory", False)


def test_a_failure_is_explained(sandboxed):
    report = sandboxed(LOCKED, history()).search()
    assert searches.search(report).splitlines()[2:] == [
        "Varied in 5 sampled states: x (5 values). Never varied: has_key.",
        "Never true, line 6: if x == 7:",
        "Nearest state seen: x=4",
        "  `state.has_key` fails",
        "  `state.x == 6` fails: 4 against 6",
    ]
    assert "no reachable state is a goal" in searches.search(report)


def test_a_failure_on_a_board_is_explained_by_its_letters(sandboxed):
    source = """
USE_BOARD = True
def step(board, action): return board.replace((1, 1), "?")
def is_goal(board): return False
"""
    timeline = played("push", [])
    letter = sandboxed(source, timeline).python("read_board()[1, 1]").output[0]
    varied = sandboxed(source, timeline).search().varied
    assert [name for name, count in varied.items() if count > 1] == [f"letter {letter}"]
    assert len(varied) > 2


def test_two_workers_search_boards_as_one_does(sandboxed):
    source = """
USE_BOARD = True
def actions(board): return [Action(6, x, 0) for x in range(12)]
def step(board, click): return board.replace((click.x, 0), "?")
def is_goal(board): return len(board.changes) == 12
"""
    found = sandboxed(source, played("push", [])).search(method="bfs", workers=2)
    assert (found.workers, [click.x for click in found.plan]) == (2, list(range(12)))


def test_a_search_that_goes_wrong_later_keeps_its_plan(sandboxed):
    source = COUNTERS.replace("def step(state, a): return", "def step(state, a): return tire() or")
    source += "calls = []\ndef tire():\n    calls.append(0)\n    while len(calls) > 15_000: pass"
    found = sandboxed(source, history(), seconds=0.3).search(seconds=2, max_edges=20_000)
    assert (len(found.plan), found.stopped) == (40, "error")
    assert "time limit" in found.errors[0].message


def test_a_plan_that_is_longer_than_the_actions_left_is_told(sandboxed):
    found = sandboxed(CORRIDOR, history()).search().model_copy(update={"actions_left": 4})
    assert "About 4 actions are left on the bar, and no plan is that short" in searches.search(
        found
    )


def test_clicks_with_the_same_effect_are_tried_once():
    clicks = [Action(6, x, y) for x in range(0, 64, 4) for y in range(0, 64, 4)]

    def step(place, click):
        return walk(place, Action(1 + click.x // 16))

    world = problem((0, 0), step, (15, 15).__eq__, clicks)
    assert solve(world, edges(30_000), "bfs")["outcome"] == "budget"
    found = solve(world, edges(200_000))
    assert len(found["plan"]) == 30 and found["edges"] < 30_000
    assert "clicks that had the same effect" in found["shortest_if"] and not found["shortest"]


def test_a_click_that_comes_to_life_late_is_still_found():
    clicks = [Action(6, x, 0) for x in range(40)]

    def step(count, click):
        return "open" if (count, click.x) == (300, 39) else min(count + (click.x == 0), 300)

    assert len(solve(problem(0, step, lambda s: s == "open", clicks), edges(10**5))["plan"]) == 301


def test_clicks_are_told_apart_once_they_differ_anywhere():
    groups, offered = ClickGroups(), (Action(1), Action(2), *(Action(6, x, 0) for x in range(3)))
    groups.learn(offered, "aaaaa")
    assert groups.distinct(offered) == list(offered[:3])
    groups.learn(offered, "aaaab")
    assert groups.distinct(offered) == [*offered[:3], offered[4]]


def test_a_counter_of_actions_is_recognised():
    def step(state, action):
        return walk(state[0], action), state[1] - 1, state[2] + (action.id == 1)

    assert find_clocks(problem(((0, 0), 99, 0), step, lambda state: False), edges(100)) == [1]


@pytest.mark.parametrize(
    ("plan", "shortened"),
    [
        ("443344421", "4442"),  # It goes on after the goal, and has a loop.
        ("11444222", "4442"),  # The detour repeats no state.
        ("4442", "4442"),
        ("2413", ""),
        ("14423", "4"),  # It does not reach the goal, so it must end where it did.
        ("33344", "33344"),  # It dies.
    ],
)
def test_a_plan_is_shortened(plan, shortened):
    world = problem((0, 0), walk, (3, 1).__eq__, is_dead=(-3, 0).__eq__)
    assert sorted(shorten(world, keys(plan), edges(2000))) == sorted(keys(shortened))


def test_a_loop_is_removed_although_it_costs_fuel():
    def step(state, action):
        return walk(state[0], action), state[1] - 1

    world = problem(((0, 0), 99), step, lambda state: state[0] == (20, 0))
    assert shorten(world, keys("4" * 10 + "1122" * 3 + "4" * 10), edges(1500)) == keys("4" * 20)
