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
from worldmodel.host.orders import SearchOrder


class RunBfs(Arguments):
    goal: Text | None = Field(
        None, description="A subgoal: a Python expression over `state`. By default is_goal."
    )
    heuristic: Text | None = Field(
        None, description="An expression over `state`, in place of the model's heuristic."
    )
    method: Literal["auto", "bfs", "astar", "greedy", "novelty"] = Field(
        "auto", description="auto: A* given a heuristic, else bfs; novelty if the budget runs out."
    )
    seconds: Seconds = 30
    max_edges: Positive | None = None


@tool(order=40, phase="planning", needs_planner=True)
async def run_bfs(context: EpisodeContext, arguments: RunBfs) -> ToolResult:
    """Search the model from the present state, and store the plan under an id. Costs no action."""
    require_searchable(context.episode)
    seconds = min(arguments.seconds, context.config.sandbox.max_search_seconds)
    result = await context.sandboxes.search(
        replace(SearchOrder(**dict(arguments)), seconds=seconds)
    )
    event = search_event(context.episode, result, goal=arguments.goal)
    text = searches.search(result, f"Plan {event.plan_id}")
    return ToolResult(text, (event,), is_error=result.outcome == "error")
