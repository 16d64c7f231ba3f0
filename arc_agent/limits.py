"""When an episode must end, and when its player needs help. The player is told no baseline."""

import math

from configs.schema import Escalation, Limits
from events.folds.commits import Commits
from events.folds.timeline import Timeline
from events.types import EpisodeEnded

OUT_OF_TIME = EpisodeEnded.because("max_seconds", "the time limit was reached")


def acting_limit(episode: Timeline, limits: Limits) -> EpisodeEnded | None:
    """Return the ending for a limit that also cuts a queue short, if one has been reached."""
    if limits.max_actions and episode.steps >= limits.max_actions:
        detail = f"the limit of {limits.max_actions} actions was reached"
        return EpisodeEnded.because("max_actions", detail)
    baselines, spent = episode.game.baselines, episode.steps - episode.level_began_at_step
    if limits.level_action_multiple and episode.level < len(baselines):
        allowed = math.ceil(limits.level_action_multiple * baselines[episode.level])
        if 0 < allowed <= spent:
            detail = "the level's action limit was reached"
            return EpisodeEnded.because("level_action_multiple", detail)
    if limits.max_seconds and episode.seconds >= limits.max_seconds:
        return OUT_OF_TIME
    return None


def thinking_limit(episode: Commits, limits: Limits) -> EpisodeEnded | None:
    """Return the ending for a limit on the player's work between actions, if one was reached."""
    if limits.max_deliberations and episode.deliberations >= limits.max_deliberations:
        detail = f"the limit of {limits.max_deliberations} deliberations was reached"
        return EpisodeEnded.because("max_deliberations", detail)
    if limits.max_tool_calls and episode.calls_answered >= limits.max_tool_calls:
        detail = f"the limit of {limits.max_tool_calls} tool calls was reached"
        return EpisodeEnded.because("max_tool_calls", detail)
    if limits.max_characters and episode.characters_written >= limits.max_characters:
        detail = f"the limit of {limits.max_characters} characters was reached"
        return EpisodeEnded.because("max_characters", detail)
    if episode.failed_calls >= limits.max_failed_calls:
        detail = f"{episode.failed_calls} tool calls in a row failed"
        if episode.answers:
            detail += f". The last error was: {episode.answers[-1].text[:500]}"
        return EpisodeEnded.because("max_failed_calls", detail)
    refusals = sum(failure.cause == "refusal" for failure in episode.failures)
    if episode.idle_replies + refusals >= limits.max_idle_replies:
        detail = f"{limits.max_idle_replies} replies in a row refused, or called no tool"
        return EpisodeEnded.because("max_idle_replies", detail)
    if len(episode.answers) > limits.max_calls_per_deliberation:
        detail = f"{limits.max_calls_per_deliberation} tool calls went by without a commit"
        return EpisodeEnded.because("max_calls_per_deliberation", detail)
    return None


def should_doubt(episode: Commits, rule: Escalation) -> bool:
    stuck = _stuck(episode, rule.doubt_after_actions, rule.doubt_after_deliberations)
    return stuck and episode.doubted_level != episode.level and not episode.won


def stronger_model(episode: Commits, rule: Escalation) -> str | None:
    """Return the name of the player that should take the episode over now, if there is one."""
    if episode.escalated or rule.model == episode.model or episode.policy.gate == "none":
        return None
    stuck = _stuck(episode, rule.swap_after_actions, rule.swap_after_deliberations)
    return rule.model if stuck else None


def _stuck(episode: Commits, actions: int | None, deliberations: int | None) -> bool:
    spent = episode.steps - episode.level_began_at_step
    thought = episode.deliberations - episode.level_began_at_deliberation
    return spent >= (actions or math.inf) or thought >= (deliberations or math.inf)
