"""What a player written in Python must provide, and what it is shown."""

from collections.abc import Awaitable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Protocol

from arc_agent.context import EpisodeContext
from events.episode import Episode
from events.values import Call, Usage


@dataclass(frozen=True)
class GiveUp:
    """Ends the episode, which keeps its score."""

    reason: str


@dataclass(frozen=True)
class Paid:
    """A choice that cost `cost` dollars to make. They count towards the run's cost limit."""

    choice: Call | GiveUp
    cost: float
    usage: Usage = field(default_factory=Usage)


class Deliberator(Protocol):
    """One instance is made for each episode, with no arguments, and may be made again at any time.

    Whatever it keeps on `self` must therefore be a cache of what `episode` holds.
    """

    def deliberate(
        self, episode: Episode
    ) -> Call | GiveUp | Paid | Awaitable[Call | GiveUp | Paid]:
        """Choose the next tool call. `episode.answers` has the answers since the last commit."""


def blind_copy(episode: Episode) -> Episode:
    """The episode without its baselines. Changing the copy does not disturb the run."""
    view = copy(episode)
    vars(view).update({name: copy(value) for name, value in vars(episode).items()})
    view.game = episode.game.model_copy(update={"baselines": ()})
    if view.conversation:
        view.conversation = replace(view.conversation, turns=view.conversation.turns.copy())
    return view


def follow(context: EpisodeContext, choice: Call | GiveUp) -> None:
    if isinstance(choice, GiveUp):
        context.end("gave_up", choice.reason)
    else:
        context.call_tool(choice)
