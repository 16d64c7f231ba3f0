"""What comes with a frame, in words: the reward, the message and the actions on offer."""

from collections.abc import Iterable

from arc_agent.text.sizes import sizes_of
from events.actions import Action
from events.episode import Episode
from events.types import FrameObserved
from events.worlds import World

_ACTIONS_TOLD = 12


def signals(episode: Episode, number: int) -> list[str]:
    """A step's reward, and what else it changed. A world of pixels lists its actions each time."""
    step, before = episode.timeline[number], _observed_before(episode, number)
    if not isinstance(step, FrameObserved):
        return []
    told = [f"reward {amount(step.reward)}"] if step.reward else []
    if step.message != (before.message if before else None):
        told.append(_new_message(episode, step.message, before.message if before else None))
    if before and not episode.world.pixels and step.state == "NOT_FINISHED":
        for words, now, then in (("now legal", step, before), ("no longer legal", before, step)):
            if ids := sorted(set(now.legal) - set(then.legal)):
                told.append(f"{words}: {action_names(episode.world, ids, _ACTIONS_TOLD)}")
    return told


def _new_message(episode: Episode, text: str | None, before: str | None) -> str:
    """Of a message that lists several things, only those that changed are told."""
    if not text:
        return "no message"
    parts, old = text.split("; "), (before or "").split("; ")
    new = [part for part, was in zip(parts, old, strict=False) if part != was]
    if len(new) < len(parts) == len(old):
        return f"message changed in {message(episode, '; '.join(new))}"
    return f"message {message(episode, text)}"


def has_news(episode: Episode, number: int) -> bool:
    """A reward that each step gives is no news."""
    step, before = episode.timeline[number], _observed_before(episode, number)
    if not isinstance(step, FrameObserved) or not before:
        return False
    return len(signals(episode, number)) > bool(step.reward and step.reward == before.reward)


def message(episode: Episode, text: str, whole: bool = False) -> str:
    """It is quoted and escaped, so that it cannot pass for a line of the reply."""
    most = len(text) if whole else sizes_of(episode).message
    return repr(text[:most]) + " (inspect shows the rest)" * (len(text) > most)


def amount(reward: float) -> str:
    return f"{reward:.10g}" if abs(reward) >= 1000 else f"{reward:.6g}"


def action_names(world: World, ids: Iterable[int], most: int | None = None) -> str:
    names = [world.written(Action(number)) for number in ids]
    more = f" and {len(names) - most} more" if most and len(names) > most else ""
    return ", ".join(names[:most]) + more


def _observed_before(episode: Episode, number: int) -> FrameObserved | None:
    earlier = (episode.timeline[n] for n in range(number - 1, -1, -1))
    return next((step for step in earlier if isinstance(step, FrameObserved)), None)
