"""The tool that searches the world model for a plan."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.text import searches
from arc_agent.tools.definition import (
    Arguments,
    Positive,
    Seconds,
    Text,
    ToolResult,
    tool,
)
from arc_agent.tools.plans import require_searchable, search_event
from events.episode import Episode
from worldmodel.host.requests import SearchRequest


class RunBfs(Arguments):
    goal: Text | None = Field(
        None, description="A subgoal: a Python expression over `state`. By default is_goal."
    )
    heuristic: Text | None = Field(
        None, description="An expression over `state`, in place of the model's heuristic."
    )
    method: Literal["auto", "bfs", "astar", "greedy", "novelty"] = Field(
        "auto", description="auto runs them all, and keeps the shortest plan."
    )
    seconds: Seconds = 30
    max_edges: Positive | None = None


@tool(order=40, phase="planning", needs_planner=True)
async def run_bfs(context: EpisodeContext, arguments: RunBfs) -> ToolResult:
    """Search the model from the present state, and store the plan under an id. A repeated call
    goes on with the search."""
    episode = context.episode
    require_searchable(episode)
    seconds = min(arguments.seconds, context.config.sandbox.max_search_seconds)
    request = SearchRequest(**dict(arguments), resume=_is_repeat(episode, arguments.goal))
    result = await context.sandboxes.search(replace(request, seconds=seconds))
    event = search_event(episode, result, goal=arguments.goal)
    text = searches.search(result, f"Plan {event.plan_id}")
    return ToolResult(text, (event,), is_error=result.outcome == "error")


def _is_repeat(episode: Episode, goal: str | None) -> bool:
    """The log decides this, so that a first search is the same whatever a sandbox remembers."""
    now = episode.revision, episode.steps, goal
    return any(
        (search.revision, search.step, search.goal) == now and search.report.can_go_on
        for search in episode.searches
    )
