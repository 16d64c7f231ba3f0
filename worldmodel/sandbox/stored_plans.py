"""Says what the world model makes of the plans that a script stored, and shortens them."""

from worldmodel.faults import describe
from worldmodel.sandbox.previewing import forecast
from worldmodel.sandbox.searching import budget_of
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.shortening import shorten

_SHORTENING_EDGES = 10_000
_ENDINGS = {
    "cleared": "clears the level at move {moves} of the plan",
    "dead": "dies at move {moves} of the plan",
    "unknown": "has an unknown outcome at move {moves} of the plan",
    "none": "does not clear the level",
}


def answer_forecast(workspace: Workspace, request: Message) -> Message:
    seconds, answers = request["step_seconds"] / len(request["plans"]), []
    for written in request["plans"]:
        workspace.allow(seconds, "simulating the plan")
        budget, answer = budget_of(workspace, seconds / 2, _SHORTENING_EDGES), {"actions": written}
        try:
            plan = [workspace.action(action) for action in written]
            found = forecast(workspace, plan)
            answer["forecast"] = _ENDINGS[found["ending"]].format(**found)
            if len(shorter := shorten(workspace.problem(), plan, budget)) < len(plan):
                answer["shorter"] = [str(action) for action in shorter]
            if not shorter and found["ending"] == "none":
                answer["forecast"] = "ends where it began"
        except BaseException as error:
            answer.setdefault("forecast", f"cannot be simulated: {describe(error)['message']}")
        answers.append(answer)
    return {"plans": answers}
