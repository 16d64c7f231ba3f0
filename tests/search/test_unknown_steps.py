"""A step whose outcome is unknown is the edge of a search: no error, no wall and no proof."""

import random
from itertools import product
from math import inf

import pytest

from events.actions import Action
from worldmodel.board.rules import UNKNOWN, UntriedContact
from worldmodel.search import breadth_first
from worldmodel.search.planning import NO_UNKNOWN_SHORTCUT, PlanSearch, solve
from worldmodel.search.probes import nearest_unknown
from worldmodel.search.problem import Budget, Problem, reaches
from worldmodel.search.shortening import shorten
from worldmodel.search.workers import Cores

KEYS = LEFT, RIGHT, JUMP = Action(1), Action(2), Action(3)
BUDGET = Budget(inf, 20_000)


def line(gap_at, goal=5):
    """Every function but `step` raises if it is given an Unknown."""

    def step(x, action):
        if action == JUMP:
            return UNKNOWN if x == gap_at else x
        return min(x + 1, 8) if action == RIGHT else max(x - 1, 0)

    return Problem(0, step, lambda x: KEYS, int, lambda x: x + 0 == goal, lambda x: x < 0, abs)


@pytest.mark.parametrize("method", ["auto", "bfs", "astar", "greedy", "novelty"])
def test_every_method_goes_round_an_unknown_step_and_counts_it(method):
    found, lost = (solve(line(1, goal), BUDGET, method) for goal in (5, 9))
    assert (found["plan"], found["shortest"], found["errors"]) == (["2"] * 5, False, [])
    assert "plan" not in lost and lost["unknown_edges"] > 0 and not lost["errors"]


def test_an_unknown_step_casts_doubt_only_if_it_could_end_a_shorter_plan():
    early, late = (solve(line(gap_at), BUDGET, "bfs") for gap_at in (3, 4))
    assert (early["shortest_if"], early["lower_bound"]) == (NO_UNKNOWN_SHORTCUT, 4)
    assert (late["shortest"], late["shortest_if"], late["lower_bound"]) == (True, "", 5)


@pytest.mark.parametrize("seed", range(40))
def test_what_is_reported_holds_whatever_the_unknown_steps_turn_out_to_do(seed):
    chance = random.Random(seed)
    edges = {edge: chance.choice([*range(7), UNKNOWN]) for edge in product(range(7), KEYS)}

    def search(rules):
        problem = Problem(
            0, lambda *edge: rules[edge], lambda x: KEYS, int, lambda x: x == 6, lambda x: x < 0
        )
        return solve(problem, BUDGET)

    report = search(edges)
    luckiest = search({edge: 6 if to is UNKNOWN else to for edge, to in edges.items()})
    if "plan" not in luckiest:
        assert (report["outcome"], report["unknown_edges"]) == ("exhausted", 0)
    elif "plan" in report:
        assert report["shortest"] == (len(report["plan"]) == len(luckiest["plan"]))
        assert report["lower_bound"] == len(luckiest["plan"])
    else:
        assert report["unknown_edges"] > 0


def test_workers_count_the_unknown_steps_that_one_process_does(monkeypatch):
    def step(on, action):
        return UNKNOWN if len(on) == 6 else on | {action.id}

    keys = [Action(number) for number in range(1, 11)]
    problem = Problem(frozenset(), step, lambda on: keys, frozenset, lambda on: 0, lambda on: 0)
    monkeypatch.setattr(breadth_first, "_FORK_AFTER_EDGES", 0)
    search, budget = PlanSearch(problem, Budget(inf), "bfs"), Budget(1e12)
    try:
        report = search.run(budget, Cores(2))
    finally:
        search.close()
    assert (report["workers"], report["unknown_edges"], report["lower_bound"]) == (2, 2100, 7)


def test_a_plan_is_not_shortened_past_an_unknown_step_or_through_one():
    through = [RIGHT, LEFT, RIGHT, JUMP, RIGHT]
    assert shorten(line(1), through, BUDGET) == through
    assert not reaches(line(1), [*through, *[RIGHT] * 3])
    assert shorten(line(1), [RIGHT, LEFT, *[RIGHT] * 5], BUDGET) == [RIGHT] * 5


def test_the_nearest_wanted_gap_is_found_short_of_any_ending():
    def step(x, action):
        return UntriedContact("a", str(x)) if action == JUMP else x + (action == RIGHT)

    problem = Problem(0, step, lambda x: KEYS, int, lambda x: x == 4, lambda x: False)
    found = nearest_unknown(problem, lambda x, action, gap: x >= 2, BUDGET)
    assert found == ([RIGHT, RIGHT, JUMP], UntriedContact("a", "2"))
    assert nearest_unknown(problem, lambda x, action, gap: x >= 4, BUDGET) is None
