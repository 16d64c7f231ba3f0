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
    if not may_search(episode.policy.gate, episode.loaded, episode.unrefuted):
        wanted = "a certified model" if episode.policy.gate == "certified" else "a model that loads"
        remedy = "write_code" if episode.source is None else "run_backtest shows what is wrong"
        raise ToolError(f"search needs {wanted}: {remedy}")
    if episode.game_over:
        raise ToolError('the game is over: commit "0" (RESET) first')


def searchable(episode: Episode) -> bool:
    """Whether the player could ask for a search now."""
    policy = episode.policy
    has_search = policy.planner and "run_bfs" not in policy.removed_tools
    allowed = may_search(policy.gate, episode.loaded, episode.unrefuted)
    return has_search and allowed and not episode.game_over and not episode.won


def reaches_goal(search: WorldModelSearched) -> bool:
    return bool(search.plan_id) and not search.experiment and search.report.method != BY_SCRIPT


def next_plan_number(episode: Episode, pending: Iterable[WorldModelSearched] = ()) -> int:
    searches = (*episode.searches, *episode.offers, *pending)
    return 1 + max((int(search.plan_id[1:]) for search in searches if search.plan_id), default=0)


def search_event(
    episode: Episode,
    result: Search,
    goal: str | None = None,
    experiment: bool = False,
    offered: bool = False,
    pending: Iterable[WorldModelSearched] = (),
) -> WorldModelSearched:
    """A plan that was found gets an id. `pending` are this call's earlier events."""
    event = WorldModelSearched(
        revision=episode.revision,
        step=episode.steps,
        goal=goal,
        experiment=experiment,
        offered=offered,
        report=result,
    )
    if result.outcome != "found":
        return event
    name = _id_when_found_before(episode, event) or f"p{next_plan_number(episode, pending)}"
    return event.model_copy(update={"plan_id": name})


def _id_when_found_before(episode: Episode, new: WorldModelSearched) -> str | None:
    """A plan that is found again keeps its id. A script has been told the ids of its own."""
    for old in (*episode.searches, *episode.offers):
        same_aim = (old.step, old.goal, old.experiment) == (new.step, new.goal, new.experiment)
        by_script = BY_SCRIPT in (old.report.method, new.report.method)
        if same_aim and not by_script and old.report.plan == new.report.plan:
            return old.plan_id
    return None
