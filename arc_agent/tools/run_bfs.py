"""The tool that searches the world model for a plan."""

from typing import Annotated, Literal

from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.tools.asked_searches import asked_search
from arc_agent.tools.commit_actions import stored_plan
from arc_agent.tools.definition import (
    Arguments,
    Positive,
    Seconds,
    Text,
    ToolError,
    ToolResult,
    tool,
)
from arc_agent.tools.goals import goal_expression
from arc_agent.tools.plans import require_searchable
from events.episode import Episode
from worldmodel.host.requests import SearchRequest

_MOST_LISTED = 1000


class RunBfs(Arguments):
    goal: Text | None = Field(
        None,
        description='"reach D", "reach [3,4]", "no K", "cover T", "B on T", joined by "and"; or '
        "Python over `state`. By default is_goal, or a guess from past wins.",
    )
    subgoals: list[Text] = Field([], max_length=_MOST_LISTED)
    movable: list[Annotated[str, Field(min_length=1, max_length=200)]] = Field(
        [], max_length=_MOST_LISTED
    )
    after: Text | None = None
    heuristic: Text | None = Field(None, description="Python over `state`.")
    method: Literal["auto", "bfs", "astar", "greedy", "novelty"] = "auto"
    seconds: Seconds = 30
    max_edges: Positive | None = None
    background: bool | None = None


@tool(order=40, phase="planning", needs_planner=True)
async def run_bfs(context: EpisodeContext, arguments: RunBfs) -> ToolResult:
    """Search from here, and store the plan under an id. A repeated call goes on. Steer with
    `subgoals` in order, the only `movable` letters or parts (pieces[2]), or `after` a plan's id."""
    episode = context.episode
    require_searchable(episode)
    goal = await goal_expression(context, arguments.goal)
    subgoals = [await goal_expression(context, subgoal) or "" for subgoal in arguments.subgoals]
    if not all(subgoal.strip() for subgoal in subgoals):
        raise ToolError("a subgoal is empty")
    after = stored_plan(episode, arguments.after).actions if arguments.after else ()
    request = SearchRequest(
        seconds=min(arguments.seconds, context.config.sandbox.max_search_seconds),
        max_edges=arguments.max_edges,
        goal=goal,
        heuristic=arguments.heuristic,
        method=arguments.method,
        resume=_is_repeat(episode, goal),
        subgoals=tuple(subgoals),
        movable=tuple(arguments.movable),
        after=tuple(map(str, after)),
    )
    return await asked_search(context, request, bool(arguments.background))


def _is_repeat(episode: Episode, goal: str | None) -> bool:
    """The log decides this, so that a first search is the same whatever a sandbox remembers."""
    return any(
        (search.revision, search.goal) == (episode.revision, goal) and search.report.can_go_on
        for search in episode.searches_at(episode.steps)
        if not search.offered or search.report.improving
    )
