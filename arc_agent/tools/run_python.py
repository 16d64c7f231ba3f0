"""The tool that runs the player's own analysis in a sandbox."""

from arc_agent.context import EpisodeContext
from arc_agent.text import searches
from arc_agent.text.code import code_error
from arc_agent.tools.definition import (
    Arguments,
    Text,
    ToolResult,
    tool,
)
from arc_agent.tools.plans import BY_SCRIPT, next_plan_number, search_event
from events.actions import Action
from events.searches import Search
from events.types import (
    WorldModelSearched,
)

_FRESH = "The interpreter is fresh: the variables of earlier calls are gone."


class RunPython(Arguments):
    code: Text


@tool(order=90)
async def run_python(context: EpisodeContext, arguments: RunPython) -> ToolResult:
    """Run Python on the history, for up to 60 s by default. Variables last, and nothing
    acts. In scope: np, Action, `grid` (now), `timeline` (per step: .action .grid .frames .level
    .dead), `model` (your module's names), `state` (now), `states` (after each step),
    simulate(actions, start=None) → states, search(goal=None, start=None) → actions,
    store_plan(actions) → an id to commit (checks your own solver's plan in the model),
    objects(grid, ignore=None) (each has .colour .x .y .width .height .size .cells .centre),
    changes(a, b), read_board(), show(grid). Prints and a last expression's value come back."""
    episode = context.episode
    first_plan = next_plan_number(episode.searches)
    printout = await context.sandboxes.run_python(arguments.code, first_plan)
    events = list[WorldModelSearched]()

    def store(plan: tuple[Action, ...]) -> str:
        result = Search(outcome="found", plan=plan, method=BY_SCRIPT, certified=episode.certified)
        events.append(search_event(episode, result, pending=events))
        return f"{events[-1].plan_id}, {len(plan)} actions: {searches.written(plan)}"

    # The script was told its plans' ids, so the shortened plans take the ids that follow.
    stored = [store(plan.actions) for plan in printout.plans]
    lines = [printout.output.rstrip()]
    for plan, told in zip(printout.plans, stored, strict=True):
        lines.append(f"Plan {told}. In the model it {plan.forecast}.")
        lines += [f"A shorter plan does the same: {store(plan.shorter)}."] if plan.shorter else []
    lines += [code_error(printout.error)] if printout.error else []
    text = "\n".join(filter(None, lines)) or "The script printed nothing."
    if printout.fresh and episode.has_run_script:
        text = f"{_FRESH}\n{text}"
    return ToolResult(text, tuple(events), is_error=printout.error is not None)
