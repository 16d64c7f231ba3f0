"""The tool that searches for actions which tell rival rules apart."""

from arc_agent.context import EpisodeContext
from arc_agent.text import searches
from arc_agent.tools.definition import (
    Arguments,
    Positive,
    Seconds,
    ToolResult,
    tool,
)
from arc_agent.tools.plans import require_searchable, search_event
from events.searches import Search
from worldmodel.host.requests import SearchRequest


class FindExperiment(Arguments):
    seconds: Seconds = 30
    max_edges: Positive | None = None


@tool(order=50, phase="planning", needs_planner=True)
async def find_experiment(context: EpisodeContext, arguments: FindExperiment) -> ToolResult:
    """The shortest actions on which rival explanations or UNKNOWNS disagree."""
    episode = context.episode
    require_searchable(episode)
    seconds = min(arguments.seconds, context.config.sandbox.max_search_seconds)
    result = await context.sandboxes.search(
        SearchRequest("experiment", seconds, arguments.max_edges)
    )
    events = [search_event(episode, result, experiment=True)]
    if result.shared_plan:
        shared = Search(outcome="found", plan=result.shared_plan, certified=result.certified)
        events.append(search_event(episode, shared, pending=events))
    text = searches.experiment(
        result, events[0].plan_id or "", events[-1].plan_id or "", episode.world
    )
    return ToolResult(text, tuple(events), is_error=result.outcome == "error")
