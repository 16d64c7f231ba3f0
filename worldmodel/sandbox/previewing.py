"""Plays a plan in the world model before it is sent, and finds what is wrong with it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from events.actions import Action
from worldmodel.contract import as_action
from worldmodel.faults import Json
from worldmodel.sandbox.searching import budget_of, trace
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.shortening import shorten

# A picture says that nothing happened only if it claims this share of the cells.
_MOSTLY = 0.9


def answer_preview(workspace: Workspace, request: Message) -> Message:
    """The response has the form of a search's, in which the plan is a shorter one, if any."""
    workspace.allow(request["seconds"] + request["step_seconds"], "simulating the plan")
    plan = [as_action(text) for text in request["plan"]]
    bars = workspace.bars()
    preview = _played(workspace, plan, ~bars.mask)
    plan = plan[: preview["moves"]]
    response: Message = {"outcome": "exhausted", "preview": preview}
    if request["max_edges"]:
        budget = budget_of(workspace, request["seconds"], request["max_edges"])
        if 0 < len(shorter := shorten(workspace.problem(), plan, budget)) < len(plan):
            response |= {"outcome": "found", "plan": [str(action) for action in shorter]}
    if request["traced"]:
        response |= trace(workspace, plan, request["step_seconds"])
    return response | {"actions_left": bars.actions_left}


def _played(workspace: Workspace, plan: Sequence[Action], board: NDArray[np.bool_]) -> Json:
    problem, model = workspace.problem(), workspace.backtester.believed()[0].model
    state, no_ops = problem.start, list[int]()
    shown = model.predict(state)[board]
    for move, action in enumerate(plan, 1):
        before, state = state, problem.step(state, action)
        if (cleared := model.is_goal(state)) or model.is_dead(state):
            return {"moves": move, "ending": "cleared" if cleared else "dead", "no_ops": no_ops}
        showed, shown = shown, model.predict(state)[board]
        # A state may count its fuel, so a step into a wall is known by its picture.
        looks_same = np.mean(shown >= 0) > _MOSTLY and np.array_equal(showed, shown)
        if looks_same or problem.key(before) == problem.key(state):
            no_ops.append(move)
    return {"moves": len(plan), "ending": "none", "no_ops": no_ops}
