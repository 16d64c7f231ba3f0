"""Random walks through a plain world model, which show whether a table would pay."""

import random
from collections.abc import Hashable, Sequence
from contextlib import suppress

from worldmodel.board import Board
from worldmodel.contract import State
from worldmodel.search.problem import Problem
from worldmodel.search.tuned.space import Full, Pausable, Untunable
from worldmodel.search.tuned.traced_board import BoardVariables
from worldmodel.search.tuned.variables import READS_ALL, PlainVariables

Variables = PlainVariables | BoardVariables
_EDGES, _WALK, _MOST_STATES, _TRACED_STATES, _MOST_ROOM = 3000, 30, 600, 50, 8


def sample(problem: Problem) -> Pausable[list[State]]:
    """Return the start and other states. Each walk begins where an earlier one has been."""
    chance, states, state = random.Random(0), [problem.start], problem.start
    seen: set[Hashable] = {problem.key(state)}
    for edge in range(_EDGES):
        state = state if edge % _WALK else chance.choice(states)
        with suppress(Exception):
            after = problem.step(state, chance.choice(tuple(problem.actions(state))))
            if not problem.ends(after):
                state = after
                if (key := problem.key(state)) not in seen:
                    seen.add(key)
                    states.append(state)
        yield
    return states[:: 1 + len(states) // _MOST_STATES]


def variables_of(states: Sequence[State], room: int) -> Variables:
    if room > _MOST_ROOM:
        raise Untunable("its variables take too many values")
    split = (BoardVariables if isinstance(states[0], Board) else PlainVariables)(states, room)
    try:
        for state in states:
            split.pack(state)
    except Full:
        return variables_of(states, 2 * room)
    return split


def require_local_steps(problem: Problem, split: Variables, states: Sequence[State]) -> None:
    """A case that was met once must serve many states, or the table only slows the search."""
    # One variable that every step reads takes few values. A count of actions gives it many.
    if len(states) > 100 and len(split.rest.values) > len(states) * 0.6:
        raise Untunable("a number or a position outside its frozensets changes at every step")
    whole = []
    for state in states[:: 1 + len(states) // _TRACED_STATES]:
        with suppress(Exception):
            row = split.pack(state)
            split.reads.clear()
            traced = split.unpack(row, traced=True)
            problem.step(traced, next(iter(problem.actions(traced))))
            whole.append(split.reads.covers(len(row)))
    if 2 * sum(whole) > len(whole):
        raise Untunable(READS_ALL)
