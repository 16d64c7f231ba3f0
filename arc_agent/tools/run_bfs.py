"""The tool that searches the world model for a plan."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.tools.definition import (
    Arguments,
    Positive,
    Seconds,
    Text,
    ToolResult,
    tool,
)
from arc_agent.tools.goals import goal_expression
from arc_agent.tools.plans import require_searchable, told_search
from events.episode import Episode
from worldmodel.host.requests import SearchRequest


class RunBfs(Arguments):
    goal: Text | None = Field(
        None,
        description='"reach D", "reach [3,4]", "no K", "cover T", "B on T", joined by "and"; or '
        "Python over `state`. By default is_goal, or a guess from past wins.",
    )
    heuristic: Text | None = Field(None, description="An expression over `state`.")
    method: Literal["auto", "bfs", "astar", "greedy", "novelty"] = Field(
        "auto", description="auto runs them all, and keeps the shortest plan."
    )
    seconds: Seconds = 30
    max_edges: Positive | None = None


@tool(order=40, phase="planning", needs_planner=True)
async def run_bfs(context: EpisodeContext, arguments: RunBfs) -> ToolResult:
    """Search from the present state, and store the plan under an id. A repeated call goes on."""
    episode = context.episode
    require_searchable(episode)
    seconds = min(arguments.seconds, context.config.sandbox.max_search_seconds)
    goal = await goal_expression(context, arguments.goal)
    request = SearchRequest(**dict(arguments), resume=_is_repeat(episode, goal))
    result = await context.sandboxes.search(replace(request, goal=goal, seconds=seconds))
    text, events = await told_search(context, episode, result, goal)
    return ToolResult(text, tuple(events), is_error=result.outcome == "error")


def _is_repeat(episode: Episode, goal: str | None) -> bool:
    """The log decides this, so that a first search is the same whatever a sandbox remembers."""
    return any(
        (search.revision, search.goal) == (episode.revision, goal) and search.report.can_go_on
        for search in episode.searches_at(episode.steps)
        if not search.offered
    )
