"""The one protocol that every player implements."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import ClassVar, Protocol, Self

from arc_agent.context import EpisodeContext
from arc_agent.policies import policy_of
from configs.schema import Config
from events.episode import Episode
from events.types import PlayerResolved
from events.values import Policy


class Player(Protocol):
    """Decides what an episode does when no tool call is waiting.

    A player is made and checked in the driver, and a copy of it goes to the Deliberator of each
    episode. That copy may be made again at any moment, so whatever it keeps must be a cache of
    what the episode holds.
    """

    # Whether it writes code of its own, which must then run in a sandbox.
    needs_sandbox: ClassVar[bool] = True
    # Whether it can take over a game in the middle, as escalation asks.
    can_take_over: ClassVar[bool] = True
    takes_external_calls: ClassVar[bool] = False

    @abstractmethod
    async def take_turn(self, context: EpisodeContext) -> None:
        """Add at least one event to the journal, such as a tool call or an ending."""

    async def abandon_turn(self, context: EpisodeContext) -> None:
        """The deadline has cut a turn short. Record what it has cost, if that is known."""
        return

    def check(self, config: Config) -> None:
        """Raise BadInput if this player cannot play. Checking spends nothing."""
        return

    def resolved(self, name: str) -> PlayerResolved:
        """Say for the log what `name` stands for, once `check` has run. It never holds a key."""
        return PlayerResolved(model=name, settings={})

    def policy(self, config: Config) -> Policy:
        return policy_of(config)

    def own_games(self) -> Sequence[str]:
        """Return the games that it plays when the user names none. Empty means all of them."""
        return ()

    def for_game(self, game_id: str) -> Self | None:
        """Return a fresh copy for one episode, or None if this player cannot play that game."""
        return copy(self)

    def can_hand_over(self, episode: Episode) -> bool:
        """Whether another player could take over now without losing what this one knows."""
        return True
