"""run_bfs and find_experiment."""

from dataclasses import replace

from actors.instruments import Instruments
from actors.planner.host import SearchOrder
from actors.tools.definitions import FindExperiment, RunBfs, ToolError
from actors.tools.reply import Reply
from arc_agent.gate import may_search
from arc_agent.text import searches
from events.episode import Episode
from events.searches import Search
from events.types import WorldModelSearched


async def run_bfs(
    episode: Episode, instruments: Instruments, call: RunBfs, longest: float
) -> Reply:
    _require_model(episode)
    order = replace(SearchOrder(**dict(call)), seconds=min(call.seconds, longest))
    event = stored(episode, await instruments.search(order), 1, goal=call.goal)
    text = searches.search(event.report, f"Plan {event.plan_id}")
    return Reply(text, (event,), is_error=event.report.outcome == "error")


async def find_experiment(
    episode: Episode, instruments: Instruments, call: FindExperiment, longest: float
) -> Reply:
    _require_model(episode)
    order = SearchOrder("experiment", min(call.seconds, longest), call.max_edges)
    report = await instruments.search(order)
    events = [stored(episode, report, 1, experiment=True)]
    if report.shared_plan:
        shared = Search(outcome="found", plan=report.shared_plan, certified=report.certified)
        events.append(stored(episode, shared, 2))
    text = searches.experiment(report, events[0].plan_id or "", events[-1].plan_id or "")
    return Reply(text, tuple(events), is_error=report.outcome == "error")


def _require_model(episode: Episode) -> None:
    if not may_search(episode.policy.gate, episode.loaded, episode.certified):
        wanted = "a certified model" if episode.policy.gate == "certified" else "a model that loads"
        remedy = "write_code" if episode.source is None else "run_backtest shows what is wrong"
        raise ToolError(f"search needs {wanted}: {remedy}")
    if episode.game_over:
        raise ToolError('the game is over: commit "0" (RESET) first')


def stored(
    episode: Episode, report: Search, nth: int, goal: str | None = None, experiment: bool = False
) -> WorldModelSearched:
    earlier = sum(search.plan_id is not None for search in episode.searches)
    return WorldModelSearched(
        revision=episode.revision,
        step=episode.steps,
        plan_id=f"p{earlier + nth}" if report.outcome == "found" else None,
        goal=goal,
        experiment=experiment,
        report=report,
    )
