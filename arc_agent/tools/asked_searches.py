"""Runs the searches that the player asks for, and tells their results now or in a later reply."""

from dataclasses import replace

from arc_agent.context import EpisodeContext
from arc_agent.text import searches
from arc_agent.tools.definition import ToolResult
from arc_agent.tools.plans import told_search
from events.episode import Episode
from events.searches import Search
from events.types import CodeRevised, WorldModelSearched
from worldmodel.host.requests import SearchRequest

NEW_PROGRAM = "the model changed"
_STARTED = (
    "The search runs in the background for up to {:g} s. A later reply tells its result, and the "
    "same call waits for it. A commit or a new model cancels it."
)


async def asked_search(
    context: EpisodeContext, request: SearchRequest, in_background: bool
) -> ToolResult:
    background, episode = context.background, context.episode
    if background.task and _question(background.request) == _question(request):
        return await _told(context, episode, request, await background.collect())
    if not in_background:
        return await _told(context, episode, request, await context.sandboxes.search(request))
    if background.running:
        await background.cancel("another takes its place")
    earlier = await with_background(context, ToolResult(""))
    background.start(request)
    return replace(earlier, text=f"{earlier.text}\n{_STARTED.format(request.seconds)}".lstrip())


async def with_background(context: EpisodeContext, result: ToolResult) -> ToolResult:
    """Add to any tool's answer what has become of the search in the background."""
    background, episode = context.background, context.episode
    if any(isinstance(event, CodeRevised) for event in result.effects):
        await background.cancel(NEW_PROGRAM)
    notice, background.notice = background.notice, ""
    if notice and episode.policy.world_model:
        return replace(result, text=f"{result.text}\n{notice}")
    if not background.task or background.running:
        return result
    # The answer's own plans have their ids already, and stay the latest.
    own = [event for event in result.effects if isinstance(event, WorldModelSearched)]
    draft = replace(episode, searches=[*episode.searches, *own])
    news = await _told(context, draft, background.request, await background.collect())
    text = f"{result.text}\nThe background search has ended.\n{news.text}"
    return replace(result, text=text, effects=(*news.effects, *result.effects))


def _question(request: SearchRequest) -> SearchRequest:
    return replace(request, seconds=0, max_edges=None, resume=False)


async def _told(
    context: EpisodeContext, episode: Episode, request: SearchRequest, result: Search
) -> ToolResult:
    text, events = await told_search(context, episode, result, request.goal, request.subgoals)
    at_limit = result.outcome == "budget" and result.stopped in ("time", "edges", "memory")
    if at_limit and request.method != "auto":
        text += '\nOnly the method "auto" is compiled.'
    if at_limit and result.untuned and not episode.by_rules:
        text += f"\nThis search was not compiled, as {result.untuned}."
        if _form_would_help(episode, request):
            text += f" {searches.PACKED_FORM}"
            events[-1] = events[-1].model_copy(update={"form_offered": True})
    return ToolResult(text, tuple(events), is_error=result.outcome == "error")


def _form_would_help(episode: Episode, request: SearchRequest) -> bool:
    """`packed` stands for the level's own rules and goal, so it serves no other question."""
    began = episode.level_began_at_step
    offered = any(search.form_offered and search.step >= began for search in episode.searches)
    written = "def packed(" in (episode.source or "")
    other_question = request.goal or request.subgoals or request.movable
    return not (offered or written or other_question or episode.policy.small)
