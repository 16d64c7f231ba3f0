"""Searches that nobody asked for, whose results come with a reply at the moment they are useful."""

from dataclasses import replace

from arc_agent.context import EpisodeContext
from arc_agent.program_offers import offer_text, program_offer
from arc_agent.text import searches
from arc_agent.tools.definition import ToolResult
from arc_agent.tools.learned import chance_lines, conflict_lines, gap_lines
from arc_agent.tools.plans import search_event, searchable, told_search
from events.episode import Episode
from events.searches import Search
from events.types import Event, WorldModelSearched
from worldmodel.board.rules import Conflict
from worldmodel.host.requests import SearchRequest

QUICK = SearchRequest(seconds=3, max_edges=50_000)
_NEAR = SearchRequest(seconds=1, max_edges=5_000, workers=1)
_EXPERIMENT = SearchRequest("experiment", seconds=3, max_edges=20_000)


async def experiment(
    context: EpisodeContext, episode: Episode
) -> tuple[str, list[WorldModelSearched]]:
    """Nothing is said unless the rivals disagree somewhere near."""
    result = await context.sandboxes.search(_EXPERIMENT, episode)
    if result.outcome != "found":
        return "", []
    if result.shared_plan:
        shared = result.model_copy(update={"plan": result.shared_plan, "shortest": False})
        event = search_event(episode, shared, offered=True)
        return searches.shared_plan(result, event.plan_id or "", episode.world), [event]
    event = search_event(episode, result, experiment=True, offered=True)
    return searches.experiment(result, event.plan_id or "", "", episode.world), [event]


async def with_offer(context: EpisodeContext, result: ToolResult) -> ToolResult:
    """Add to a commit's answer what is not known, and the plan or the experiment that may help."""
    episode, queue = context.episode, context.episode.queue
    numbers = range(queue.first_step, episode.steps + 1) if queue else range(0)
    if not numbers or episode.won:
        return result
    lines, events = gap_lines(episode, numbers), list[Event]()
    conflicts = await _conflicts(context, numbers)
    lines += conflict_lines(conflicts[-1], episode.policy.small) if conflicts else []
    lines = [searches.with_names(line, episode.world) for line in lines]
    lines += chance_lines(episode, numbers)
    if searchable(episode):
        text, searched = await _search(context, numbers, conflicts)
        lines.append(text)
        events += searched
    if offer := program_offer(episode):
        lines.append(offer_text(offer))
        events.append(offer)
    return replace(result, text="\n".join(filter(None, [result.text, *lines])), effects=(*events,))


async def _conflicts(context: EpisodeContext, numbers: range) -> list[Conflict]:
    """Those that came as news: the rules missed, or had to choose between explanations."""
    checks = {n: check for n in numbers if (check := context.episode.verdicts[n].rules)}
    news = {n for n, check in checks.items() if check.mismatch or not check.unexplained}
    news -= {n for n, check in checks.items() if check.predicted and not check.mismatch}
    conflicts = (await context.sandboxes.read_rules(min(news))).conflicts if news else ()
    found = [conflict for conflict in conflicts if conflict.steps[1] in news]
    return sorted(found, key=lambda conflict: bool(conflict.explanations))


async def _search(
    context: EpisodeContext, numbers: range, conflicts: list[Conflict]
) -> tuple[str, list[WorldModelSearched]]:
    episode = context.episode
    verdicts = [episode.verdicts[number] for number in numbers]
    checks = [verdict.check for verdict in verdicts if verdict.check]
    new_level = episode.level_began_at_step in numbers
    if episode.by_rules:
        disputed = any(len(conflict.explanations) > 1 for conflict in conflicts)
    else:
        narrowed = new_level or any(check.pruned for check in checks)
        disputed = bool(checks) and checks[-1].survivors > 1 and narrowed
    if disputed and (found := await experiment(context, episode))[1]:
        return found
    # While the rules are still learning, each reply says where to go next.
    learning = episode.by_rules and not all(verdict.as_predicted for verdict in verdicts)
    return (
        await _plan(context, QUICK if new_level else _NEAR) if new_level or learning else ("", [])
    )


async def _plan(
    context: EpisodeContext, request: SearchRequest
) -> tuple[str, list[WorldModelSearched]]:
    """A failure goes unsaid, since a new level often has rules that are not known yet."""
    episode, result = context.episode, await context.sandboxes.search(request)
    if result.outcome == "found":
        return await told_search(context, episode, result, offered=True)
    if not result.probe:
        return "", []
    found = Search(outcome="found", plan=result.probe.plan)
    event = search_event(episode, found, experiment=True, offered=True)
    return searches.probe(result.probe, event.plan_id or "", episode.world), [event]
