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

BY_SCRIPT = "script"


def require_searchable(episode: Episode) -> None:
    if not may_search(episode.policy.gate, episode.loaded, episode.certified):
        wanted = "a certified model" if episode.policy.gate == "certified" else "a model that loads"
        remedy = "write_code" if episode.source is None else "run_backtest shows what is wrong"
        raise ToolError(f"search needs {wanted}: {remedy}")
    if episode.game_over:
        raise ToolError('the game is over: commit "0" (RESET) first')


def next_plan_number(searched: Iterable[WorldModelSearched]) -> int:
    return 1 + max((int(search.plan_id[1:]) for search in searched if search.plan_id), default=0)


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
