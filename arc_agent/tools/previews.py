"""What the world model makes of a commit before it is sent."""

from dataclasses import replace
from itertools import takewhile

from arc_agent.context import EpisodeContext
from arc_agent.text import backtests, searches
from arc_agent.text.code import code_error
from arc_agent.tools.definition import ToolError, ToolResult
from arc_agent.tools.plans import BY_SCRIPT, reaches_goal, search_event, searchable
from events.actions import RESET, Action
from events.episode import Episode
from events.searches import PlanForecast, Search
from events.types import CommitRefused
from worldmodel.host.requests import PreviewRequest

_SHORTENING_EDGES = 3000
_ENDINGS = {
    "cleared": "clears the level at move {}",
    "dead": "dies at move {}",
    "unknown": "has an unknown outcome at move {}",
    "none": "does not clear the level",
}


async def dry_run(context: EpisodeContext, actions: tuple[Action, ...]) -> ToolResult:
    episode, head = context.episode, "Dry run: nothing was sent."
    if not (result := await _previewed(context, actions, traced=True)):
        return ToolResult(f"{head} The actions are legal, and no model can play them.")
    if not (preview := result.preview):
        return ToolResult("\n".join([head, *map(code_error, result.errors)]), is_error=True)
    ending = _ENDINGS[preview.ending].format(preview.moves)
    gap = searches.with_names(preview.gap, episode.world)
    by = "By the learned rules" if episode.by_rules else "In the model"
    lines = [f"{head} {by}, the plan {ending}. {gap}".rstrip(), _no_ops(episode, preview)]
    events = []
    if shorter := _shorter(episode, preview, result):
        method = "shortening" if preview.ending == "cleared" else BY_SCRIPT
        found = Search(outcome="found", plan=shorter, method=method)
        events.append(search_event(episode, found, offered=True))
        lines.append(
            f"Plan {events[0].plan_id} does the same in {len(shorter)} actions: "
            f"{searches.written(shorter, episode.world)}"
        )
    if result.actions_left is not None and preview.moves > result.actions_left:
        lines.append(f"Only about {result.actions_left} actions are left on the bar.")
    standing = {
        "certified": episode.certified,
        "untested_model": episode.untested or episode.by_rules,
    }
    both = {"ends_dead": preview.fatal and preview.ending == "cleared"}
    lines += searches.warnings(result.model_copy(update=standing | both))
    return ToolResult("\n".join(filter(None, lines)), tuple(events))


async def refuse_once_if_fatal(
    context: EpisodeContext, episode: Episode, actions: tuple[Action, ...]
) -> None:
    """The second time, the player means it: a death may be the test of a rule."""
    if not (plan := _playable(episode, actions)):
        return
    preview = (await _preview(context, episode, plan, PreviewRequest(()))).preview
    if preview and preview.fatal and not episode.was_warned_of(actions[: preview.moves]):
        both = ", though is_goal holds there too" * (preview.ending == "cleared")
        raise ToolError(
            f"{_predictor(episode)} that move {preview.moves} of this plan is fatal{both}. To play "
            "the plan anyway, send it again",
            CommitRefused(actions=actions[: preview.moves]),
        )


async def warnings(context: EpisodeContext, actions: tuple[Action, ...]) -> str:
    """They do not hold a commit back, because a step that does nothing may be a probe."""
    result = await _previewed(context, actions, traced=False)
    if not result or not result.preview:
        return ""
    told = [_no_ops(context.episode, result.preview)]
    if shorter := _shorter(context.episode, result.preview, result):
        told.append(f"In the model, {len(shorter)} actions do the same.")
    return " ".join([*filter(None, told), "dry_run tells this before sending."]) * any(told)


async def _previewed(
    context: EpisodeContext, actions: tuple[Action, ...], traced: bool
) -> Search | None:
    if not (plan := _playable(context.episode, actions)):
        return None
    edges = _SHORTENING_EDGES if searchable(context.episode) else None
    request = PreviewRequest((), waste=True, max_edges=edges, traced=traced)
    result = await _preview(context, context.episode, plan, request)
    return result if result.preview or not context.episode.by_rules else None


async def _preview(
    context: EpisodeContext, episode: Episode, plan: tuple[Action, ...], request: PreviewRequest
) -> Search:
    if episode.by_rules:
        return Search(outcome="exhausted", preview=await context.sandboxes.forecast(plan))
    return await context.sandboxes.preview(replace(request, plan=(*map(str, plan),)), episode)


def _playable(episode: Episode, actions: tuple[Action, ...]) -> tuple[Action, ...]:
    """What a world model can play of a commit. A queue ends at a RESET, so a preview does too."""
    return tuple(takewhile(RESET.__ne__, actions)) if episode.loaded or episode.by_rules else ()


def _predictor(episode: Episode) -> str:
    return "the learned rules predict" if episode.by_rules else "the model predicts"


def _no_ops(episode: Episode, preview: PlanForecast) -> str:
    if not preview.no_ops:
        return ""
    moves = f"move{'s' * (len(preview.no_ops) > 1)} {backtests.ranges(preview.no_ops)}"
    return f"{_predictor(episode).capitalize()} no visible effect for {moves} of the plan."


def _shorter(episode: Episode, preview: PlanForecast, result: Search) -> tuple[Action, ...]:
    plans = [result.plan] if result.plan else []
    if preview.ending == "cleared":
        plans += [
            search.report.plan
            for search in episode.searches_at(episode.steps)
            if search.revision == episode.revision and reaches_goal(search) and not search.goal
        ]
    return min((plan for plan in plans if len(plan) < preview.moves), key=len, default=())
