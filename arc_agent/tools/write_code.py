"""The tool that saves a revision of the world model, tests it, and looks for a plan in it."""

from dataclasses import replace

from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.text import backtests
from arc_agent.tools import offers
from arc_agent.tools.asked_searches import NEW_PROGRAM
from arc_agent.tools.commit_actions import checked_commit, require_seen, stored_plan
from arc_agent.tools.definition import Arguments, Text, ToolError, ToolResult, tool
from arc_agent.tools.edits import Edit, patched
from arc_agent.tools.learned import draft_source
from arc_agent.tools.plans import searchable, told_search
from events.backtests import Backtest
from events.episode import Episode
from events.types import ActionsCommitted, CodeRevised, Event, WorldModelBacktested
from worldmodel.host.requests import SearchRequest

_MISSES_TOLD = 2


class WriteCode(Arguments):
    source: Text | None = None
    draft: bool | None = Field(None, description="Start from the learned rules' source.")
    edits: list[Edit] = []
    commit: bool | None = Field(
        None, description="Search and play, unless the model is wrong. Needs no edit."
    )
    no_search: bool | None = None


@tool(order=10)
async def write_code(
    context: EpisodeContext, arguments: WriteCode
) -> ToolResult | ActionsCommitted:
    """Write world_model.py whole (`source`) or patch it (`edits`). Answers with a backtest and a
    search. An empty source deletes it."""
    episode = context.episode
    is_edit = arguments.source is not None or bool(arguments.edits or arguments.draft)
    if not is_edit and not (arguments.commit and episode.source):
        raise ToolError("give source or edits")
    if arguments.draft and arguments.source is not None:
        raise ToolError("give source or draft, and not both")
    if arguments.commit and arguments.no_search:
        raise ToolError("`commit` plays the plan of a search, so give it or no_search, not both")
    given = await draft_source(context) if arguments.draft else arguments.source
    source = patched(episode.source or "" if given is None else given, arguments.edits)
    revision = episode.revision + is_edit
    if not source.strip():
        return await _deleted(context)
    if is_edit:
        await context.background.cancel(NEW_PROGRAM)
    # The episode as it will be. The events are added together at the end, or not at all.
    revised = replace(episode, source=source, revision=revision, offers=[*episode.offers])
    report = revised.backtest = await context.sandboxes.backtest(revised)
    revised.take_standing(report)
    saved = f"Revision {revision} saved. " if is_edit else ""
    lines = [saved + backtests.backtest(episode, report, _MISSES_TOLD, episode.backtest)]
    if report.loaded and revised.tiles != episode.tiles:
        board = await context.sandboxes.read_board(episode.steps, draft=revised)
        lines.append(f"The letters have changed. {board.text}")
    if report.loaded and searchable(revised) and not arguments.no_search:
        lines += await _search(context, revised, report, bool(arguments.commit))
    effects: tuple[Event, ...] = (
        *([CodeRevised(revision=revision, source=source)] if is_edit else []),
        WorldModelBacktested(revision=revision, step=episode.steps, report=report),
        *revised.offers[len(episode.offers) :],
    )
    if arguments.commit:
        try:
            commit = await _commit(context, revised, report)
        except ToolError as error:
            lines.append(f"Nothing was played: {error}.")
            effects += error.effects
        else:
            context.journal.add(*effects)
            return commit.model_copy(update={"preface": "\n".join(filter(None, lines))})
    return ToolResult("\n".join(filter(None, lines)), effects, is_error=not report.loaded)


async def _deleted(context: EpisodeContext) -> ToolResult:
    episode = context.episode
    if episode.source is None:
        raise ToolError("the source is empty")
    lines = ["world_model.py is deleted."]
    if episode.tiles:
        board = await context.sandboxes.read_board(
            episode.steps, draft=replace(episode, backtest=None)
        )
        lines.append(f"The letters have changed. {board.text}")
    return ToolResult("\n".join(lines), (CodeRevised(revision=episode.revision + 1, source=""),))


async def _search(
    context: EpisodeContext, revised: Episode, report: Backtest, to_play: bool
) -> list[str]:
    """Adds its searches to `revised`. A plan that is to be played gets the time of `run_bfs`."""
    offer = ""
    if report.survivors > 1 and not to_play:
        offer, events = await offers.experiment(context, revised)
        revised.offers += events
    if not report.has_goal:
        return [offer]
    request = SearchRequest() if to_play else offers.QUICK
    seconds = min(request.seconds, context.config.sandbox.max_search_seconds)
    result = await context.sandboxes.search(replace(request, seconds=seconds), revised)
    text, events = await told_search(context, revised, result, offered=True)
    revised.offers += events
    unsaid = result.can_go_on and not result.improving
    return [text, "run_bfs searches for longer." if unsaid else "", offer]


async def _commit(context: EpisodeContext, revised: Episode, report: Backtest) -> ActionsCommitted:
    require_seen(revised)
    if not revised.unrefuted:
        raise ToolError("the model is not certified")
    if not searchable(revised):
        raise ToolError("the game is over" if revised.game_over else "this run has no search")
    if not report.has_goal:
        raise ToolError("the model has no is_goal")
    if not (plan_id := revised.offers[-1].plan_id):
        raise ToolError("the search found no plan")
    found = revised.offers[-1].report
    if found.improving:
        raise ToolError("the plan was still improving. To play it anyway, use commit_actions")
    if found.actions_left is not None and len(found.plan) > found.actions_left:
        raise ToolError("the bar may run out first. To play the plan anyway, use commit_actions")
    return await checked_commit(context, revised, stored_plan(revised, plan_id))
