"""The tool that runs the player's own analysis in a sandbox."""

from dataclasses import replace

from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.text import backtests, searches
from arc_agent.text.code import code_error
from arc_agent.text.paging import page
from arc_agent.text.sizes import SMALL
from arc_agent.tools.definition import Arguments, Text, ToolError, ToolResult, tool
from arc_agent.tools.plans import BY_SCRIPT, next_plan_number, search_event
from events.actions import Action
from events.episode import Episode
from events.searches import Search
from events.types import (
    CodeRevised,
    Event,
    HelpersRevised,
    WorldModelBacktested,
    WorldModelSearched,
)
from worldmodel.host.results import Printout

_FRESH = "The interpreter is fresh: the variables of earlier calls are gone."
_MISSES_TOLD = 1


class RunPython(Arguments):
    code: Text = ""
    helpers: Text | None = Field(
        None, description="Saved first, as all of helpers.py. All your code can import it."
    )


@tool(order=90)
async def run_python(context: EpisodeContext, arguments: RunPython) -> ToolResult:
    """Run Python on the history. Variables last unless a reply says so, and nothing acts. In
    scope: np, Action, `grid` (now), `timeline` (per step: .action .grid .frames .level
    .dead), `model` (your module's names), `state` (now), `states` (after each step),
    simulate(actions, start=None) → states, search(goal=None, start=None) → actions,
    store_plan(actions) → an id to commit, objects(grid, ignore=None) (each has .colour .x .y
    .width .height .size .cells .centre), changes(a, b), read_board(), show(grid). Prints and a
    last value come back."""
    episode, results = context.episode, []
    if arguments.helpers is None and not arguments.code:
        raise ToolError("give code or helpers")
    if arguments.helpers is not None:
        # The episode as it will be. The events are added together at the end, or not at all.
        episode = replace(episode, helpers=arguments.helpers)
        results.append(await _save_helpers(context, episode))
    if arguments.code and not any(result.is_error for result in results):
        printout = await context.sandboxes.run_python(
            arguments.code, next_plan_number(episode), episode
        )
        results.append(_script_result(episode, printout))
    text = "\n".join(result.text for result in results)
    effects = tuple(event for result in results for event in result.effects)
    return ToolResult(text, effects, is_error=results[-1].is_error)


async def _save_helpers(context: EpisodeContext, revised: Episode) -> ToolResult:
    """A world model that uses the helpers changes with them, so `revised` gets a new revision."""
    imported = await context.sandboxes.run_python("import helpers", draft=revised)
    lines = [*_loss_of_variables(revised, imported), imported.output.rstrip()]
    if imported.error:
        lines += ["helpers.py was not saved, and nothing was run.", code_error(imported.error)]
        return ToolResult("\n".join(filter(None, lines)), is_error=True)
    lines.append("helpers.py saved.")
    events: list[Event] = [HelpersRevised(source=revised.helpers)]
    if revised.source and "helpers" in revised.source:
        revised.revision += 1
        revised.take_standing(report := await context.sandboxes.backtest(revised))
        told = backtests.backtest(revised, report, _MISSES_TOLD, revised.backtest)
        lines.append(f"The model uses it, and is now revision {revised.revision}. {told}")
        events += [
            CodeRevised(revision=revised.revision, source=revised.source),
            WorldModelBacktested(revision=revised.revision, step=revised.steps, report=report),
        ]
    return ToolResult("\n".join(filter(None, lines)), tuple(events))


def _script_result(episode: Episode, printout: Printout) -> ToolResult:
    events = list[WorldModelSearched]()

    def store(plan: tuple[Action, ...]) -> str:
        result = Search(outcome="found", plan=plan, method=BY_SCRIPT, certified=episode.certified)
        events.append(search_event(episode, result, pending=events))
        return f"{events[-1].plan_id}, {len(plan)} actions: {searches.written(plan, episode.world)}"

    # The script was told its plans' ids, so the shortened plans take the ids that follow.
    stored = [store(plan.actions) for plan in printout.plans]
    output = printout.output.rstrip()
    lines = [page(output, hint="print less", most=SMALL.page) if episode.policy.small else output]
    for plan, told in zip(printout.plans, stored, strict=True):
        lines.append(f"Plan {told}. In the model it {plan.forecast}.")
        lines += [f"A shorter plan does the same: {store(plan.shorter)}."] if plan.shorter else []
    lines += [code_error(printout.error)] if printout.error else []
    text = "\n".join(filter(None, lines)) or "The script printed nothing."
    text = "\n".join([*_loss_of_variables(episode, printout), text])
    if names := ", ".join(printout.not_kept):
        text += f"\nYour values of {names} will not last: those names are set anew each call."
    return ToolResult(text, tuple(events), is_error=printout.error is not None)


def _loss_of_variables(episode: Episode, printout: Printout) -> list[str]:
    return [_FRESH] if printout.fresh and episode.has_run_script else []
