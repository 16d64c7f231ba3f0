"""Searches that nobody asked for, whose results come with a reply at the moment they are useful."""

from dataclasses import replace

from arc_agent.context import EpisodeContext
from arc_agent.text import searches
from arc_agent.tools.definition import ToolResult
from arc_agent.tools.plans import search_event, searchable
from events.episode import Episode
from events.types import WorldModelSearched
from worldmodel.host.requests import SearchRequest

QUICK = SearchRequest(seconds=3, max_edges=50_000)
_EXPERIMENT = SearchRequest("experiment", seconds=3, max_edges=20_000)


async def experiment(
    context: EpisodeContext, episode: Episode
) -> tuple[str, list[WorldModelSearched]]:
    """Nothing is said unless the rivals disagree somewhere near."""
    result = await context.sandboxes.search(_EXPERIMENT, episode)
    if result.outcome != "found":
        return "", []
    if result.shared_plan:
        shared = result.model_copy(update={"plan": result.shared_plan, "shortest": False})
        event = search_event(episode, shared, offered=True)
        return searches.shared_plan(result, event.plan_id or ""), [event]
    event = search_event(episode, result, experiment=True, offered=True)
    return searches.experiment(result, event.plan_id or "", ""), [event]


async def with_offer(context: EpisodeContext, result: ToolResult) -> ToolResult:
    """Add an experiment to a commit's answer if the rivals disagree, or a new level's plan."""
    episode, queue = context.episode, context.episode.queue
    numbers = range(queue.first_step, episode.steps + 1) if queue else range(0)
    checks = [check for number in numbers if (check := episode.verdicts[number].check)]
    if not (checks and searchable(episode)):
        return result
    new_level = episode.level_began_at_step in numbers
    text, events = "", list[WorldModelSearched]()
    if checks[-1].survivors > 1 and (new_level or any(check.pruned for check in checks)):
        text, events = await experiment(context, episode)
    if new_level and not events:
        text, events = await _plan(context)
    return replace(result, text=f"{result.text}\n{text}".rstrip(), effects=tuple(events))


async def _plan(context: EpisodeContext) -> tuple[str, list[WorldModelSearched]]:
    """Nothing is said without a plan, since a new level often has rules that are not known yet."""
    result = await context.sandboxes.search(QUICK)
    if result.outcome != "found":
        return "", []
    event = search_event(context.episode, result, offered=True)
    told = result.model_copy(update={"can_go_on": False})
    return searches.search(told, f"Plan {event.plan_id}"), [event]
