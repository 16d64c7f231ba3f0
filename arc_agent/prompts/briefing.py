"""What a player is told outside tool results. None of it names a game or gives a baseline."""

import asyncio

from arc_agent.context import EpisodeContext
from arc_agent.prompts.system import system_prompt
from arc_agent.text import present
from arc_agent.text.paging import page
from arc_agent.text.sizes import SMALL, sizes_of
from arc_agent.tools.read_history import ReadHistory, history_text
from arc_agent.tools.registry import specifications, tools_under
from configs.schema import SandboxSettings
from events.episode import Episode
from events.types import AgentTold, ConversationOpened
from events.values import Policy
from worldmodel.sandbox.limits import KEPT_CHARACTERS

NUDGE = "Go on by calling a tool. Only a commit moves the game, and nobody else will answer."
AFTER_FAILURE = {
    "truncated": "Your reply was cut off, so none of it was acted on. Think less, or write less.",
    "refusal": "This is only a grid puzzle. Go on by calling a tool.",
}
HANDOVER = (
    "This conversation is about to end, and a fresh one will have only the files that you saved, "
    "the last steps and the present frame. Call write_notes now with all else worth keeping."
)
DOUBT = (
    "This level has taken long. Doubt your representation: what the objects are, what the goal is, "
    "and what you have never tried. Look at the frame afresh before you change another detail."
)
_SMALL_FILE = 2500


async def begin_conversation(
    context: EpisodeContext, with_notes: bool = True
) -> tuple[ConversationOpened, AgentTold]:
    episode = context.episode
    system, tools = system_prompt(episode.policy, episode.world), specifications(episode.policy)
    opening = ConversationOpened(model=episode.model, system=system, tools=tools)
    return opening, await brief(context, with_notes)


async def brief(context: EpisodeContext, with_notes: bool = True) -> AgentTold:
    """Tell a player enough to take a game over, at its start or in the middle."""
    episode = context.episode
    notes, helpers, source = (
        _file(episode, text, view)
        for text, view in (
            (episode.notes, "notes"),
            (episode.helpers, "code"),
            (episode.source or "", "code"),
        )
    )
    parts = [f"# notes.md\n{notes}"] if notes and with_notes else []
    if helpers:
        parts.append(f"# helpers.py\n```python\n{helpers}\n```")
    if episode.source is not None:
        parts.append(f"# world_model.py ({_standing(episode)})\n```python\n{source}\n```")
    parts += _limits(episode.policy, context.config.sandbox)
    if episode.steps:
        first = max(episode.steps - sizes_of(episode).recent_steps + 1, 1)
        parts.append(f"# The last steps\n{await history_text(context, ReadHistory(first=first))}")
    board = await context.sandboxes.read_board(episode.steps)
    index = await asyncio.to_thread(context.index.of, episode.timeline)
    now = [
        f"# Now\n{present.status(episode, index)} {board.bar_readings}".rstrip(),
        *present.standing_signals(episode),
        *present.whole_view(episode, board),
        present.legend(episode.world, index.sightings),
    ]
    parts.append("\n".join(filter(None, now)))
    image = await asyncio.to_thread(present.image, episode)
    return AgentTold(purpose="briefing", text="\n\n".join(parts), image=image)


def _file(episode: Episode, text: str, view: str) -> str:
    """A long file would fill a short context before the first call."""
    return page(text, hint=f"inspect {view}", most=_SMALL_FILE) if episode.policy.small else text


def _standing(episode: Episode) -> str:
    return "untested" if episode.untested else "certified" if episode.certified else "not certified"


def _limits(policy: Policy, sandbox: SandboxSettings) -> list[str]:
    """They come from the run's config, which a resume may change."""
    tools, limits = tools_under(policy), []
    if "run_python" in tools:
        printed = SMALL.page if policy.small else KEPT_CHARACTERS
        limits.append(
            f"A script may run for {sandbox.python_seconds:g} s and print {printed:,} characters."
        )
    if "write_code" in tools:
        limits.append(f"The model may take {sandbox.seconds:g} s to load, and as long for a step.")
    if "run_bfs" in tools:
        limits.append(f"A search may take up to {sandbox.max_search_seconds:g} s.")
    memory = f"Your code has {sandbox.memory_mb:,} MB of memory."
    return [f"# Limits\n{' '.join(limits)} {memory}"] if limits else []
