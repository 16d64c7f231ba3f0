"""Makes a plan shorter, by leaving actions out and by finding shortcuts between its states."""

from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import count

from events.actions import Action
from worldmodel.board.rules import Unknown
from worldmodel.contract import State, as_action
from worldmodel.search.best import Best
from worldmodel.search.clocks import find_clocks
from worldmodel.search.graph import GOAL, START, Graph, Path, Pausable
from worldmodel.search.problem import Budget, Problem, reaches

_WIDEST = 256


def shorten(problem: Problem, plan: Sequence[Action], budget: Budget) -> list[Action]:
    """Return the shortest plan that is found to do what this one does.

    A plan that reaches the goal is replaced by one that also does, and any other plan by one that
    ends in the same state. A plan stays as it is if it dies, if a step's outcome is unknown, or if
    the world model raises.
    """
    try:
        state, best = problem.start, Best(list(plan))
        for number, action in enumerate(plan, 1):
            if isinstance(state := problem.step(state, action), Unknown):
                return list(plan)
            if problem.is_goal(state):
                best.offer_shortened(list(plan[:number]))
                break
            if problem.is_dead(state) or budget.spent(0):
                return list(plan)
        else:
            if problem.key(state) == problem.key(problem.start):
                return []
            problem = _ending_in(problem, state)
        graph = Graph(problem, find_clocks(problem, budget.share(0.1)))
        graph.allow(budget)
        for _ in shorten_best(graph, best):
            if budget.spent(graph.edges):
                break
        assert best.plan is not None
        shorter = [as_action(action, problem.world) for action in best.plan]
        return shorter if len(shorter) < len(plan) and reaches(problem, shorter) else list(plan)
    except Exception:
        return list(plan)


def shorten_best(graph: Graph, best: Best) -> Pausable[None]:
    """Work on the best plan, ever more widely. It ends once a wider look would add nothing."""
    while (plan := best.plan) is not None:
        for effort in count():
            if (width := 4 << effort) <= _WIDEST:
                yield from _leave_out(graph, best, plan, width)
            if best.plan is plan:
                whole = yield from _shortcuts(graph, best, plan, len(plan) << effort)
                if whole:
                    return
            if best.plan is not plan:
                break


def _leave_out(graph: Graph, best: Best, plan: list[Action], width: int) -> Pausable[None]:
    """Play the plan with some actions left out, such as one and the later one that undoes it."""
    # For each state, the fewest of the actions so far that lead to it, and its node. The
    # first number counts the actions left out on the way that stayed closest to the plan.
    ways: dict[Hashable, tuple[int, tuple[Action, ...], int]] = {graph.situation(START): (0, (), 0)}
    for action in plan:
        following: dict[Hashable, tuple[int, tuple[Action, ...], int]] = {}
        for skips, played, node in ways.values():
            child = yield from graph.after(node, action)
            if child == GOAL:
                best.offer_shortened([*played, action])
            for way in ((skips, (*played, action), child), (skips + 1, played, node)):
                if way[2] >= 0:
                    other = following.setdefault(name := graph.situation(way[2]), way)
                    if len(way[1]) < len(other[1]) or way[0] < other[0]:
                        shorter = min(way, other, key=lambda way: len(way[1]))
                        following[name] = min(way[0], other[0]), shorter[1], shorter[2]
            yield
        ways = dict(sorted(following.items(), key=lambda item: item[1][0])[:width])


def _shortcuts(graph: Graph, best: Best, plan: list[Action], size: int) -> Pausable[bool]:
    """Find the shortest plan through the `size` states nearest this one, and those expanded before.

    Return whether those were all the states there are.
    """
    nodes = [START]
    for action in plan[:-1]:
        nodes.append((yield from graph.after(nodes[-1], action)))
        if nodes[-1] < 0:
            return True
    waiting = deque(nodes)
    met, near = set(map(graph.situation, nodes)), set[Hashable]()
    while waiting and len(near) < size:
        node = waiting.popleft()
        near.add(graph.situation(node))
        for child in (yield from graph.expand(node)):
            if child != GOAL and (name := graph.situation(child)) not in met:
                met.add(name)
                waiting.append(child)
        yield
    layer: list[Path] = [(START, None)]
    seen = {graph.situation(START)}
    for _ in range(len(plan) - 1):
        following: list[Path] = []
        for path in layer:
            for child in (yield from graph.expand(path[0])):
                if child == GOAL:
                    best.offer_shortened(graph.plan((GOAL, path)))
                    return False
                name = graph.situation(child)
                if name not in seen and (name in near or graph.children[child] is not None):
                    seen.add(name)
                    following.append((child, path))
            yield
        layer = following
    return not waiting


def _ending_in(problem: Problem, end: State) -> Problem:
    key = problem.key(end)
    return replace(
        problem,
        is_goal=lambda state: problem.key(state) == key,
        is_dead=lambda state: problem.is_dead(state) or problem.is_goal(state),
    )
