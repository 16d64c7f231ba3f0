"""The leading search: the one that runs first, because its end can make the others needless.

It returns the assumption under which its plan is the shortest, or nothing if there is none.
"""

from collections.abc import Callable

from worldmodel.contract import State
from worldmodel.faults import ContractError
from worldmodel.search import best_first
from worldmodel.search.best import Best
from worldmodel.search.clicks import MANY_CLICKS, is_click
from worldmodel.search.graph import GOAL, Graph
from worldmodel.search.problem import Pausable, Problem

_SOUND_HEURISTIC = "the heuristic never overestimates"
_LIKE_CLICKS = "clicks that had the same effect wherever they were tried always do"
# Leaving out like clicks is worth a search of its own if this many fall into each group.
_CLICKS_PER_GROUP = 3


def exists(problem: Problem) -> bool:
    return has_useful_heuristic(problem) or _has_many_clicks(problem)


def has_useful_heuristic(problem: Problem) -> bool:
    """A heuristic that puts the start within one action of the goal has nothing to say."""
    try:
        return problem.heuristic is not None and problem.heuristic(problem.start) > 1
    except Exception:
        return True


def search(
    graph: Graph, best: Best, method: str, goal_distance: Callable[[State], float]
) -> Pausable[str] | None:
    if method == "auto":
        return _a_star(graph, best) if exists(graph.problem) else None
    if method == "novelty":
        estimate = graph.estimator(graph.problem.heuristic or goal_distance)
        return _until_a_plan(best_first.novelty(graph, best, estimate), best)
    if not graph.problem.heuristic:
        raise ContractError(f"{method} needs a heuristic, and there is none for this goal")
    named = best_first.a_star if method == "astar" else best_first.greedy
    return _until_a_plan(named(graph, best, graph.own_estimate), best)


def _until_a_plan(work: Pausable[None], best: Best) -> Pausable[str]:
    for _ in work:
        if best.plan:
            break
        yield
    return ""


def _a_star(graph: Graph, best: Best) -> Pausable[str]:
    guided = has_useful_heuristic(graph.problem)
    estimate = graph.own_estimate if guided else lambda node: 0
    for turn, _ in enumerate(best_first.a_star(graph, best, estimate)):
        clicks = graph.clicks
        if (
            not guided
            and turn == 16
            and clicks
            and clicks.groups * _CLICKS_PER_GROUP > clicks.clicks
        ):
            return ""
        yield
    if not best.plan or not (yield from _is_consistent(graph, estimate)):
        return ""
    if not guided and best.method == "astar":
        best.method = "bfs over distinct clicks"
    return " and ".join([_SOUND_HEURISTIC] * guided + [_LIKE_CLICKS] * bool(graph.skipped_clicks))


def _is_consistent(graph: Graph, estimate: best_first.Estimate) -> Pausable[bool]:
    """A heuristic that falls by more than one in one action probably overestimates somewhere."""
    for node in range(len(graph.children)):
        if children := graph.children[node]:
            least = 0 if children == (GOAL,) else max(min(map(estimate, children)), 1)
            if estimate(node) > least + 1:
                return False
            yield
    return True


def _has_many_clicks(problem: Problem) -> bool:
    try:
        return sum(map(is_click, problem.actions(problem.start))) >= MANY_CLICKS
    except Exception:
        return False
