"""What the tools that store plans share."""

from collections.abc import Iterable

from arc_agent.gate import may_search
from arc_agent.tools.definition import (
    ToolError,
)
from events.episode import Episode
from events.searches import Search
from events.types import (
    WorldModelSearched,
)

# The method of a plan that need not reach any goal.
BY_SCRIPT = "script"


def require_searchable(episode: Episode) -> None:
    if not may_search(episode.policy.gate, episode.loaded, episode.certified):
        wanted = "a certified model" if episode.policy.gate == "certified" else "a model that loads"
        remedy = "write_code" if episode.source is None else "run_backtest shows what is wrong"
        raise ToolError(f"search needs {wanted}: {remedy}")
    if episode.game_over:
        raise ToolError('the game is over: commit "0" (RESET) first')


def searchable(episode: Episode) -> bool:
    """Whether the player could ask for a search now."""
    policy = episode.policy
    has_search = policy.planner and "run_bfs" not in policy.removed_tools
    allowed = may_search(policy.gate, episode.loaded, episode.certified)
    return has_search and allowed and not episode.game_over and not episode.won


def reaches_goal(search: WorldModelSearched) -> bool:
    return bool(search.plan_id) and not search.experiment and search.report.method != BY_SCRIPT


def next_plan_number(searched: Iterable[WorldModelSearched]) -> int:
    return 1 + max((int(search.plan_id[1:]) for search in searched if search.plan_id), default=0)


def offered_event(episode: Episode, result: Search, experiment: bool = False) -> WorldModelSearched:
    """Plans that nobody asked for are numbered apart, so the others keep the ids p1, p2, …"""
    event = search_event(episode, result, experiment=experiment)
    name = event.plan_id and f"q{next_plan_number(episode.offers)}"
    return event.model_copy(update={"plan_id": name, "offered": True})


def search_event(
    episode: Episode,
    result: Search,
    goal: str | None = None,
    experiment: bool = False,
    pending: Iterable[WorldModelSearched] = (),
) -> WorldModelSearched:
    """A plan that was found gets an unused id. `pending` are this call's earlier events."""
    number = next_plan_number([*episode.searches, *pending])
    return WorldModelSearched(
        revision=episode.revision,
        step=episode.steps,
        plan_id=f"p{number}" if result.outcome == "found" else None,
        goal=goal,
        experiment=experiment,
        report=result,
    )
