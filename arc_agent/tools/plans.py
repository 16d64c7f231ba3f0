"""What the tools that store plans share."""

from collections.abc import Iterable, Sequence

from arc_agent.context import EpisodeContext
from arc_agent.gate import may_search
from arc_agent.text import searches
from arc_agent.tools.definition import ToolError
from arc_agent.tools.learned import goal_line
from events.actions import RESET, Action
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
        raise ToolError(f'the game is over: commit "{episode.world.written(RESET)}" first')


def searchable(episode: Episode) -> bool:
    """Whether the player could ask for a search now."""
    policy = episode.policy
    has_search = policy.planner and "run_bfs" not in policy.removed_tools
    allowed = may_search(policy.gate, episode.loaded, episode.unrefuted)
    return has_search and allowed and not episode.game_over and not episode.won


def reaches_goal(search: WorldModelSearched) -> bool:
    return bool(search.plan_id) and not search.experiment and search.report.method != BY_SCRIPT


def next_plan_number(episode: Episode, pending: Iterable[WorldModelSearched] = ()) -> int:
    present = (*episode.searches_at(episode.steps), *pending)
    numbers = (int(search.plan_id[1:]) for search in present if search.plan_id)
    return 1 + max([episode.last_plan_number, *numbers])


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


async def told_search(
    context: EpisodeContext,
    episode: Episode,
    result: Search,
    goal: str | None = None,
    subgoals: Sequence[str] = (),
    offered: bool = False,
) -> tuple[str, list[WorldModelSearched]]:
    """A search as text, and the events that store its plans. Its own event comes last."""
    world, events = episode.world, [search_event(episode, result, goal, offered=offered)]

    def beside(plan: tuple[Action, ...], aim: str | None, experiment: bool) -> str:
        found = Search(outcome="found", plan=plan, method=result.method)
        events.insert(0, search_event(episode, found, aim, experiment, True, events))
        return events[0].plan_id or ""

    # The learned rules have no standing, and a search that was only offered is not kept.
    changes = {"untested_model": result.untested_model or episode.by_rules}
    changes["can_go_on"] = result.can_go_on and not offered
    guess = result.first_touches[-1] if episode.by_rules and result.first_touches else None
    told = result.model_copy(update=changes | ({"first_touches": ()} if guess else {}))
    name = events[-1].plan_id
    if result.partial_plan and (reached := subgoals[: result.subgoals_reached]):
        name = beside(result.partial_plan, reached[-1], experiment=False)
    lines = [searches.search(told, f"Plan {name}", world)]
    if guess:
        lines.append(f"Move {guess.move} is a guess: this contact with {guess.letter} is untried.")
    if result.tested_plan:
        name = beside(result.tested_plan, goal, experiment=False)
        lines.insert(0, searches.tested_plan(result, name, world))
    if episode.by_rules and not goal and not result.no_goal:
        lines.append(goal_line((await context.sandboxes.read_rules()).goals))
    if result.probe:
        name = beside(result.probe.plan, None, experiment=True)
        lines.append(searches.probe(result.probe, name, world, result.outcome == "found"))
    return "\n".join(filter(None, lines)), events


def _id_when_found_before(episode: Episode, new: WorldModelSearched) -> str | None:
    """A plan that is found again keeps its id. A script has been told the ids of its own."""
    for old in episode.searches_at(new.step):
        same_aim = (old.goal, old.experiment) == (new.goal, new.experiment)
        by_script = BY_SCRIPT in (old.report.method, new.report.method)
        if same_aim and not by_script and old.report.plan == new.report.plan:
            return old.plan_id
    return None
