"""Makes a plan shorter by leaving actions out."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from events.actions import Action
from worldmodel.board.rules import Unknown
from worldmodel.contract import State, as_action
from worldmodel.search.best import Best
from worldmodel.search.clocks import find_clocks
from worldmodel.search.graph import GOAL, START, Graph
from worldmodel.search.problem import Budget, Pausable, Problem, reaches

_NARROWEST, _WIDEST = 4, 256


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
    """Work on the best plan, ever more widely, and begin again whenever it gets shorter."""
    width = _NARROWEST
    while (plan := best.plan) and width <= _WIDEST:
        yield from _leave_out(graph, best, plan, width)
        width = 2 * width if best.plan is plan else _NARROWEST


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


def _ending_in(problem: Problem, end: State) -> Problem:
    key = problem.key(end)
    return replace(
        problem,
        is_goal=lambda state: problem.key(state) == key,
        is_dead=lambda state: problem.is_dead(state) or problem.is_goal(state),
    )
