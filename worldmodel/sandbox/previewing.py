"""Plays a plan in the world model before it is sent, and finds what is wrong with it."""

from collections.abc import Sequence

import numpy as np

from events.actions import Action
from worldmodel.board.rules import Unknown
from worldmodel.contract import as_action
from worldmodel.faults import Json
from worldmodel.sandbox.caution import trace
from worldmodel.sandbox.searching import budget_of
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.shortening import shorten

# A picture says that nothing happened only if it claims this share of the cells.
_MOSTLY = 0.9


def answer_preview(workspace: Workspace, request: Message) -> Message:
    """The response has the form of a search's, in which the plan is a shorter one, if any."""
    workspace.allow(request["seconds"] + request["step_seconds"], "simulating the plan")
    plan = [as_action(text, workspace.world) for text in request["plan"]]
    preview = forecast(workspace, plan)
    plan = plan[: preview["moves"]]
    response: Message = {"outcome": "exhausted", "preview": preview}
    going_on = plan if preview["ending"] == "none" else plan[:-1]
    if request["waste"]:
        preview["no_ops"] = _no_ops(workspace, going_on, request["bar_pixels"])
    if request["max_edges"]:
        budget = budget_of(workspace, request["seconds"], request["max_edges"])
        if 0 < len(shorter := shorten(workspace.problem(), plan, budget)) < len(plan):
            response |= {"outcome": "found", "plan": [str(action) for action in shorter]}
    if request["traced"]:
        known = going_on if preview["ending"] == "unknown" else plan
        response |= trace(workspace, known, request["step_seconds"])
    return response


def forecast(workspace: Workspace, plan: Sequence[Action]) -> Json:
    """Say how a plan ends, in the form of a `PlanForecast`."""
    problem, model = workspace.problem(), workspace.backtester.believed()[0].model
    # A model that takes the living present for dead has nothing to say about a plan.
    state, alive = problem.start, not model.is_dead(problem.start)
    for move, action in enumerate(plan, 1):
        if isinstance(state := problem.step(state, action), Unknown):
            return {"moves": move, "ending": "unknown", "gap": str(state)}
        cleared, dead = bool(model.is_goal(state)), bool(model.is_dead(state))
        if cleared or dead:
            ending = "cleared" if cleared else "dead"
            return {"moves": move, "ending": ending, "fatal": dead and alive}
    return {"moves": len(plan), "ending": "none"}


def _no_ops(workspace: Workspace, plan: Sequence[Action], bar_pixels: list[int]) -> list[int]:
    problem, model = workspace.problem(), workspace.backtester.believed()[0].model
    state, no_ops = problem.start, []
    shown = np.delete(model.predict(state), bar_pixels)
    for move, action in enumerate(plan, 1):
        before, state = state, problem.step(state, action)
        showed, shown = shown, np.delete(model.predict(state), bar_pixels)
        # A state may count its fuel, so a step into a wall is known by its picture.
        looks_same = np.mean(shown >= 0) > _MOSTLY and np.array_equal(showed, shown)
        if looks_same or problem.key(before) == problem.key(state):
            no_ops.append(move)
    return no_ops
