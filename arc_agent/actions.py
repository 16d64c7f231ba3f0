"""The only path by which an action reaches the game."""

from arc_agent.context import EpisodeContext
from events.actions import RESET
from events.types import ActionRefused, ActionRequested


async def request_action(context: EpisodeContext) -> None:
    """Take the next action from the queue. Before the first commit it is the opening RESET."""
    await context.background.cancel("an action was played")
    episode, queue = context.episode, context.episode.queue
    action = queue.commit.actions[queue.used] if queue else RESET
    context.journal.add(ActionRequested(step=len(episode.timeline), action=action))


async def send_action(context: EpisodeContext) -> None:
    episode, request = context.episode, context.episode.request
    assert request
    if request.step and (reason := episode.refusal_of(request.action)):
        context.journal.add(ActionRefused(reason=reason, game_over=episode.game_over))
        return
    # An action cannot be taken back, so its request is on disk before it is sent.
    await context.journal.flush()
    await context.game.play(request)
