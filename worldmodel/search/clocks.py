"""Finds the parts of a state that only count actions, such as fuel or the moves used.

They make every revisit look like a new state. Guided searches overlook them when they ask whether
they have been somewhere before, but still carry them along, so their plans stay valid.
"""

import random
from collections import Counter
from typing import Any

import numpy as np

from worldmodel.board.rules import Unknown
from worldmodel.parts import named_parts
from worldmodel.search.graph import content
from worldmodel.search.problem import Budget, Problem

_SAMPLED_EDGES, _FEWEST_EDGES, _ONE_WAY_SHARE = 60, 12, 0.9


def find_clocks(problem: Problem, budget: Budget) -> list[Any]:
    """Return the names of the numbers that nearly every action of a random walk moves one way."""
    chance, moves, edges = random.Random(0), Counter[tuple[Any, bool]](), 0
    state = problem.start
    for tried in range(_SAMPLED_EDGES):
        if budget.spent(tried):
            break
        try:
            after = problem.step(state, chance.choice(tuple(problem.actions(state))))
            if not isinstance(after, Unknown) and problem.key(after) != problem.key(state):
                edges += 1
                before = named_parts(content(problem, state))
                for name, part in named_parts(content(problem, after)).items():
                    if isinstance(part, int | float | np.number) and part != before[name]:
                        moves[name, bool(part > before[name])] += 1
            state = problem.start if problem.ends(after) else after
        except Exception:
            state = problem.start
    clocks = [name for (name, _), count in moves.items() if count >= _ONE_WAY_SHARE * edges]
    has_other_parts = len(clocks) < len(named_parts(content(problem, problem.start)))
    return clocks if edges >= _FEWEST_EDGES and has_other_parts else []
