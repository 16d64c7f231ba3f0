"""Says what the world model makes of the plans that a script stored, and shortens them."""

from events.actions import Action
from worldmodel.faults import describe
from worldmodel.sandbox.searching import budget_of
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.problem import Problem
from worldmodel.search.shortening import shorten

_SHORTENING_EDGES = 10_000


def answer_forecast(workspace: Workspace, request: Message) -> Message:
    seconds, answers = request["step_seconds"] / len(request["plans"]), []
    for written in request["plans"]:
        workspace.allow(seconds, "simulating the plan")
        budget, answer = budget_of(workspace, seconds / 2, _SHORTENING_EDGES), {"actions": written}
        try:
            problem, plan = workspace.problem(), [workspace.action(action) for action in written]
            answer["forecast"] = _forecast(problem, plan)
            if len(shorter := shorten(problem, plan, budget)) < len(plan):
                answer["shorter"] = [str(action) for action in shorter]
        except BaseException as error:
            answer.setdefault("forecast", f"cannot be simulated: {describe(error)['message']}")
        answers.append(answer)
    return {"plans": answers}


def _forecast(problem: Problem, plan: list[Action]) -> str:
    state = problem.start
    for number, action in enumerate(plan, 1):
        state = problem.step(state, action)
        if (cleared := problem.is_goal(state)) or problem.is_dead(state):
            return f"{'clears the level' if cleared else 'dies'} at move {number} of the plan"
    if problem.key(state) == problem.key(problem.start):
        return "ends where it began"
    return "does not clear the level"
