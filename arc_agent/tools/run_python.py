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
from arc_agent.tools.plans import BY_SCRIPT, search_event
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
    changes(a, b), find_lattice(grid), tile_map(grid, lattice=None), show(grid). Prints come back,
    and so does the value of a last expression."""
    episode, printout = context.episode, await context.sandboxes.run_python(arguments.code)
    lines, events = [printout.output.rstrip()], list[WorldModelSearched]()
    for plan in printout.plans:
        result = Search(
            outcome="found", plan=plan.actions, method=BY_SCRIPT, certified=episode.certified
        )
        events.append(search_event(episode, result, pending=events))
        lines.append(
            f"Plan {events[-1].plan_id}, {len(plan.actions)} actions: "
            f"{searches.written(plan.actions)}. In the model it {plan.forecast}."
        )
    lines += [code_error(printout.error)] if printout.error else []
    text = "\n".join(filter(None, lines)) or "The script printed nothing."
    if printout.fresh and episode.has_run_script:
        text = f"{_FRESH}\n{text}"
    return ToolResult(text, tuple(events), is_error=printout.error is not None)
