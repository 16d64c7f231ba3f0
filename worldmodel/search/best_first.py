"""Searches that take the most promising state first: A*, weighted A*, greedy and novelty."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from worldmodel.search.best import Best
from worldmodel.search.facts import NOTHING_NEW, Novelty
from worldmodel.search.graph import GOAL, START, Graph, Path
from worldmodel.search.problem import Pausable

Estimate = Callable[[int], float]
# Gives a node at a depth its place in the queue, or None to leave it out.
Priority = Callable[[int, int], tuple[Any, ...] | None]


def a_star(graph: Graph, best: Best, estimate: Estimate) -> Pausable[None]:
    """When it ends, no plan is shorter than the best, unless the estimate can be too high."""

    def priority(node: int, depth: int) -> tuple[float, int]:
        # Goals are taken as they are generated, which is sound while no estimate is under 1.
        return depth + max(estimate(node), 1), -depth

    return _best_first(graph, best, priority, "astar", exact=True)


def weighted(graph: Graph, best: Best, estimate: Estimate) -> Pausable[None]:
    def priority(node: int, depth: int) -> tuple[float, int]:
        return depth + 2 * estimate(node), -depth

    return _best_first(graph, best, priority, "weighted astar")


def greedy(graph: Graph, best: Best, estimate: Estimate) -> Pausable[None]:
    return _best_first(graph, best, lambda node, depth: (estimate(node), depth), "greedy")


def novelty(graph: Graph, best: Best, estimate: Estimate) -> Pausable[None]:
    """Keep only states that show a fact, or a pair of facts, that is new at their estimate.

    This gives up completeness, and so gets deep into worlds of many independent parts.
    """
    tables = defaultdict[float, Novelty](Novelty)

    def priority(node: int, depth: int) -> tuple[int, float, int] | None:
        rating = tables[distance := estimate(node)].rate(graph.facts(node))
        return None if rating == NOTHING_NEW else (rating, distance, depth)

    return _best_first(graph, best, priority, "novelty")


def _best_first(
    graph: Graph, best: Best, priority: Priority, method: str, exact: bool = False
) -> Pausable[None]:
    """With `exact`, clocks count, and a priority begins with a bound on the plan's length."""
    situation: Callable[[int], Hashable] = int if exact else graph.situation
    depths = {situation(START): 0}
    queue: list[tuple[tuple[Any, ...], int, int, Path]] = [((0,), 0, 0, (START, None))]
    pushed = 0
    while queue:
        rank, _, depth, path = heapq.heappop(queue)
        if exact and best.plan and rank[0] >= best.length:
            return
        if depth + 1 >= best.length or depths[situation(path[0])] < depth:
            continue
        depth += 1
        for child in (yield from graph.expand(path[0])):
            if child == GOAL:
                best.offer(graph.plan((GOAL, path)), method)
            elif depth < depths.get(name := situation(child), depth + 1):
                depths[name] = depth
                if (place := priority(child, depth)) is not None:
                    pushed += 1
                    heapq.heappush(queue, (place, pushed, depth, (child, path)))
        yield
