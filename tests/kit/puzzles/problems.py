"""A level as a search problem in this process, and the table of its local transitions."""

import numpy as np

from worldmodel.backtest import Backtester
from worldmodel.host.history import pack_steps
from worldmodel.loading import Program
from worldmodel.sandbox import wire
from worldmodel.search.goal_distance import GoalDistance
from worldmodel.search.problem import problem_of
from worldmodel.search.tuned.sampling import sample, variables_of
from worldmodel.search.tuned.table import Table


def problem_at(level, added=""):
    backtester = Backtester(Program(f"{level.code.source}\n{added}", level.code.world))
    for step in wire.unpack_steps(*pack_steps(level.timeline)):
        backtester.advance(step)
    rival = backtester.believed()[0]
    return problem_of(rival.model, rival.state, step)


def finished(work):
    """Run work that can be paused to its end, and return its result."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


def table_of(problem, room=1):
    """Return a table, and the rows of the states from which its variables were chosen."""
    states = finished(sample(problem))
    actions = len(tuple(problem.actions(problem.start)))
    distance = GoalDistance(problem.is_goal)
    table = Table(problem, variables_of(states, room, distance), actions, distance)
    return table, np.array([table.pack(state) for state in states], np.uint16)
