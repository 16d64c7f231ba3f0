"""Searches that nobody asked for, whose results come with a reply at the moment they are useful."""

from dataclasses import replace

from arc_agent.context import EpisodeContext
from arc_agent.text import searches
from arc_agent.tools.definition import ToolResult
from arc_agent.tools.plans import offered_event, searchable
from events.episode import Episode
from events.types import WorldModelSearched
from worldmodel.host.requests import SearchRequest

QUICK = SearchRequest(seconds=3, max_edges=50_000)
_EXPERIMENT = SearchRequest("experiment", seconds=3, max_edges=20_000)


async def experiment(
    context: EpisodeContext, episode: Episode, draft: str | None = None
) -> tuple[str, list[WorldModelSearched]]:
    """Nothing is said unless the rivals disagree somewhere near."""
    result = await context.sandboxes.search(_EXPERIMENT, draft)
    if result.outcome != "found":
        return "", []
    if result.shared_plan:
        shared = result.model_copy(update={"plan": result.shared_plan, "shortest": False})
        event = offered_event(episode, shared)
        return searches.shared_plan(result, event.plan_id or ""), [event]
    event = offered_event(episode, result, experiment=True)
    return searches.experiment(result, event.plan_id or "", ""), [event]


async def with_experiment(context: EpisodeContext, result: ToolResult) -> ToolResult:
    """After a commit that narrowed the rivals, or opened a level on which they may differ."""
    episode, queue = context.episode, context.episode.queue
    numbers = range(queue.first_step, episode.steps + 1) if queue else range(0)
    checks = [check for number in numbers if (check := episode.verdicts[number].check)]
    news = episode.level_began_at_step in numbers or any(check.pruned for check in checks)
    if not (news and checks and checks[-1].survivors > 1 and searchable(episode)):
        return result
    text, events = await experiment(context, episode)
    return replace(result, text=f"{result.text}\n{text}".rstrip(), effects=tuple(events))
