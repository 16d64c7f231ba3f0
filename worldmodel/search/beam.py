"""Beam search: breadth-first, but only the most promising states of each layer go on."""

from collections import defaultdict
from itertools import count

from worldmodel.search.best import Best
from worldmodel.search.best_first import Estimate
from worldmodel.search.facts import Novelty
from worldmodel.search.graph import GOAL, START, Graph, Path
from worldmodel.search.problem import Pausable

_FIRST_WIDTH, _FIRST_DEPTH = 8, 100


def widening_beams(
    graph: Graph, best: Best, estimate: Estimate, longest: int | None
) -> Pausable[None]:
    """Run beams, each twice as wide as the last, until one drops nothing.

    States that show something new go on first, so that a beam does not fill with look-alikes. They
    are compared with all that had the same estimate.
    """
    for turn in count():
        # A narrow beam can wander for ever, so it is also given a depth.
        deepest = longest if longest and turn < 8 else _FIRST_DEPTH * (1 + turn)
        if (yield from _beam(graph, best, estimate, _FIRST_WIDTH << turn, deepest)):
            return


def _beam(graph: Graph, best: Best, estimate: Estimate, width: int, deepest: int) -> Pausable[bool]:
    """Return whether it saw every state that could be on a shorter plan."""
    layer: list[Path] = [(START, None)]
    seen, complete = {graph.situation(START)}, True
    tables = defaultdict[float, Novelty](Novelty)
    for depth in range(1, deepest + 1):
        if not layer or depth >= best.length:
            return complete
        reached: dict[object, Path] = {}
        for path in layer:
            for child in (yield from graph.expand(path[0])):
                if child == GOAL:
                    best.offer(graph.plan((GOAL, path)), "beam")
                    return complete
                if (name := graph.situation(child)) not in seen:
                    reached.setdefault(name, (child, path))
            yield
        ranked: list[tuple[float, int, Path]] = []
        for path in reached.values():
            ranked.append((estimate(path[0]), len(ranked), path))
            yield
        rated: list[tuple[int, int, Path]] = []
        for distance, _, path in sorted(ranked):
            table = tables[distance]
            rated.append((table.rate(graph.facts(path[0])), len(rated), path))
            yield
        complete &= len(rated) <= width
        layer = [path for _, _, path in sorted(rated)[:width]]
        seen.update(graph.situation(path[0]) for path in layer)
    return False
