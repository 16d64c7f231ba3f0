"""A sample of a plain world model's states, which shows whether a table would pay."""

import random
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress

from worldmodel.board import Board
from worldmodel.contract import State
from worldmodel.search.problem import Pausable, Problem
from worldmodel.search.tuned.space import Full, Unfit, Untunable
from worldmodel.search.tuned.traced_board import BoardVariables
from worldmodel.search.tuned.variables import READS_ALL, PlainVariables

Variables = PlainVariables | BoardVariables
_EXPANDED, _ACTIONS, _SUCCESSORS, _WALK = 600, 256, 4, 20
_MOST_STATES, _TRACED_STATES, _MOST_ROOM = 600, 50, 8


def sample(problem: Problem) -> Pausable[list[State]]:
    """Return the start and other states. It mostly goes on from the latest, and so gets far."""
    chance, states, waiting = random.Random(0), [problem.start], [problem.start]
    seen: set[Hashable] = {problem.key(problem.start)}
    for turn in range(_EXPANDED):
        if not waiting:
            break
        state = waiting.pop(-1 if turn % _WALK else chance.randrange(len(waiting)))
        with suppress(Exception):
            offered, enough = tuple(problem.actions(state)), len(states) + _SUCCESSORS
            for action in chance.sample(offered, min(len(offered), _ACTIONS)):
                if len(states) == enough:
                    break
                after = problem.step(state, action)
                if not problem.ends(after) and (key := problem.key(after)) not in seen:
                    seen.add(key)
                    states.append(after)
                    waiting.append(after)
                yield
    return states[:: 1 + len(states) // _MOST_STATES]


def variables_of(
    states: Sequence[State], room: int, distance: Callable[[State], float]
) -> Variables:
    if room > _MOST_ROOM:
        raise Untunable("its variables take too many values")
    on_board = isinstance(states[0], Board)
    split = BoardVariables(states, room, distance) if on_board else PlainVariables(states, room)
    try:
        for state in states:
            split.pack(state)
    except Full:
        return variables_of(states, 2 * room, distance)
    return split


def require_local_steps(problem: Problem, split: Variables, states: Sequence[State]) -> None:
    """A case that was met once must serve many states, or the table only slows the search."""
    if split.size <= 2:
        # The sample has not reached whatever makes this search long.
        return
    # One variable that every step reads takes few values. A count of actions gives it many.
    if len(states) > 100 and len(split.rest.values) > len(states) * 0.6:
        raise Untunable("a number or a position outside its frozensets changes at every step")
    whole = []
    for state in states[:: 1 + len(states) // _TRACED_STATES]:
        with suppress(Unfit, Exception):
            row = split.pack(state)
            split.reads.clear()
            traced = split.unpack(row, traced=True)
            problem.step(traced, next(iter(problem.actions(traced))))
            whole.append(split.reads.covers(len(row)))
    if 2 * sum(whole) > len(whole):
        raise Untunable(READS_ALL)
