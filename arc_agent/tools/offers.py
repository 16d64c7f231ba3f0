"""Searches that nobody asked for, whose results come with a reply at the moment they are useful."""

from collections.abc import Iterable
from dataclasses import replace

from arc_agent.context import EpisodeContext
from arc_agent.program_offers import offer_text, program_offer
from arc_agent.text import searches
from arc_agent.tools.definition import ToolResult
from arc_agent.tools.hidden_state import chance_lines, conflict_lines, conflict_news, open_conflicts
from arc_agent.tools.learned import gap_lines, rules_follow_the_game, taught_something
from arc_agent.tools.plans import search_event, searchable, told_search
from events.episode import Episode
from events.searches import Search
from events.types import Event, WorldModelSearched
from worldmodel.board.rules import Conflict
from worldmodel.host.requests import SearchRequest

Offer = tuple[str, list[WorldModelSearched]]
QUICK = SearchRequest(seconds=3, max_edges=50_000)
_NEAR = SearchRequest(seconds=1, max_edges=5_000, workers=1)
_EXPERIMENT = SearchRequest("experiment", seconds=3, max_edges=20_000)


async def experiment(
    context: EpisodeContext, episode: Episode, request: SearchRequest = _EXPERIMENT
) -> Offer:
    """Nothing is said unless the rivals disagree somewhere near."""
    result = await context.sandboxes.search(request, episode)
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
    if not numbers or episode.final:
        return result
    lines, events = gap_lines(episode, numbers), list[Event]()
    conflicts = await open_conflicts(context, numbers)
    news = conflict_news(episode, numbers, conflicts)
    lines += conflict_lines(news, episode.policy.small) if news else []
    lines = [searches.with_names(line, episode.world) for line in lines]
    lines += chance_lines(episode, numbers)
    if searchable(episode) and not (queue and queue.commit.no_search):
        text, searched = await _search(context, numbers, conflicts, news)
        lines.append(text)
        events += searched
    if offer := program_offer(episode):
        lines.append(offer_text(offer))
        events.append(offer)
    return replace(result, text="\n".join(filter(None, [result.text, *lines])), effects=(*events,))


async def _search(
    context: EpisodeContext, numbers: range, conflicts: list[Conflict], news: Conflict | None
) -> Offer:
    """A search that finds nothing goes unsaid, since rules are often not known yet."""
    episode = context.episode
    verdicts = [episode.verdicts[number] for number in numbers]
    checks = [verdict.check for verdict in verdicts if verdict.check and episode.loaded]
    new_level = episode.level_began_at_step in numbers
    narrowed = new_level or any(check.pruned for check in checks)
    disputed = (news and _disputed([news])) or (checks and checks[-1].survivors > 1 and narrowed)
    if disputed and (offer := await experiment(context, episode))[1]:
        return offer
    # A player that has followed an offer, or has found something out, hears where to go next.
    followed = episode.queue and episode.queue.commit.plan_id and not verdicts[-1].as_predicted
    taught = taught_something(episode, numbers) and rules_follow_the_game(episode)
    learning = episode.by_rules and (followed or taught)
    if not (new_level or learning):
        return "", []
    result = await context.sandboxes.search(QUICK if new_level else _NEAR)
    if result.outcome == "found":
        return await told_search(context, episode, result, offered=True)
    if learning and not disputed and _disputed(conflicts):
        request = replace(_NEAR, operation="experiment")
        if (offer := await experiment(context, episode, request))[1]:
            return offer
    if not result.probe:
        return "", []
    found = Search(outcome="found", plan=result.probe.plan)
    event = search_event(episode, found, experiment=True, offered=True)
    return searches.probe(result.probe, event.plan_id or "", episode.world), [event]


def _disputed(conflicts: Iterable[Conflict]) -> bool:
    return any(len(conflict.explanations) > 1 for conflict in conflicts)
