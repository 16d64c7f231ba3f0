"""One search from start to report: choose the method, run it, audit what it found."""

import gc
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

from worldmodel.contract import Action, State, WorldModel
from worldmodel.faults import GOAL_FILE, ContractError, Json, compile_source
from worldmodel.search.audit import Audit
from worldmodel.search.best_first import a_star, greedy
from worldmodel.search.breadth_first import breadth_first
from worldmodel.search.novelty import novelty
from worldmodel.search.problem import Budget, Problem, Tree, memory_used

Method = Literal["auto", "bfs", "astar", "greedy", "novelty"]
_BEFORE_FALLBACK = 0.8


def expression(model: WorldModel, text: str) -> Callable[[State], Any]:
    """A function of the state, from an expression or a lambda in the scope of the model."""
    code = compile_source(f"lambda state: (\n{text.strip()}\n)", GOAL_FILE, "eval")
    function: Callable[[State], Any] = eval(code, model.names)

    def ask(state: State) -> Any:
        answer = function(state)
        return answer(state) if callable(answer) else answer

    return ask


def aimed(problem: Problem, goal: Callable[[State], Any]) -> Problem:
    """The same world with a subgoal. The model's heuristic points elsewhere, so it is dropped."""

    def ends(state: State) -> object:
        return problem.is_dead(state) or problem.is_goal(state)

    return replace(problem, is_goal=goal, is_dead=ends, heuristic=None)


def reaches(problem: Problem, plan: list[Action]) -> bool:
    state = problem.start
    for action in plan:
        state = problem.step(state, action)
        if problem.is_goal(state):
            return True
        if problem.is_dead(state):
            return False
    return False


def solve(problem: Problem, budget: Budget, method: Method = "auto", workers: int = 1) -> Json:
    """With `auto`, a search that runs out of budget leaves the last fifth to novelty."""
    began, memory_before = time.perf_counter(), memory_used()
    audit = Audit(problem)
    audit.opening()
    chosen = method if method != "auto" else "astar" if problem.heuristic else "bfs"
    tree = _run(chosen, problem, budget.share(_BEFORE_FALLBACK if method == "auto" else 1), workers)
    report = _summary(tree) | {"memory_bytes": memory_used() - memory_before}
    if method == "auto" and tree.goal is None and tree.stopped:
        # The first search has freed its memory, but the measure of memory is a high-water mark.
        memory = max(budget.memory, memory_used() * 1.02)
        fallback = _run(
            "novelty", problem, Budget(budget.deadline, budget.edges - tree.edges, memory)
        )
        report["edges"] += fallback.edges
        if fallback.goal is not None:
            tree, chosen = fallback, "novelty"
    audit.start_is_intact()
    if tree.goal is None:
        report |= audit.variety(tree) | {"outcome": "budget" if tree.stopped else "exhausted"}
    else:
        plan, end = audit.plan(tree)
        report |= {
            "outcome": "found",
            "plan": [str(action) for action in plan],
            # An edge that raised might have been part of a shorter plan.
            "shortest": chosen == "bfs" and not tree.errors.kinds,
            "end": end,
        }
    return report | {
        "method": chosen,
        "seconds": time.perf_counter() - began,
        "step_microseconds": audit.step_microseconds,
    }


def _run(method: str, problem: Problem, budget: Budget, workers: int = 1) -> Tree:
    if method in ("astar", "greedy") and not problem.heuristic:
        raise ContractError(f"{method} needs a heuristic, and there is none for this goal")
    # Search makes many objects and few cycles, so the collector would mostly waste its time.
    gc.set_threshold(200_000, 50, 1000)
    if method == "bfs":
        # A budget in edges promises the same result on every machine.
        return breadth_first(problem, budget, workers if budget.edges == float("inf") else 1)
    return {"astar": a_star, "greedy": greedy, "novelty": novelty}[method](problem, budget)


def _summary(tree: Tree) -> Json:
    return {
        "stopped": tree.stopped,
        "edges": tree.edges,
        "states": len(tree.links),
        "depth": tree.depth,
        "frontier": tree.frontier,
        "workers": tree.workers,
        "errors": tree.errors.reports(),
    }
