"""What users can plug in: a deliberator, or an environment."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Protocol

from events.episode import Episode
from events.values import Call


@dataclass(frozen=True)
class GiveUp:
    """Ends the episode with its score kept."""

    reason: str


class Deliberator(Protocol):
    """One is made per episode, with no arguments, and may be made anew at any moment.

    So whatever it keeps on `self` must be a cache of what `episode` holds.
    """

    def deliberate(self, episode: Episode) -> Call | GiveUp | Awaitable[Call | GiveUp]:
        """The next tool call. `episode.answers` has the replies since the last commit began."""
