"""What an environment of your own must provide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from numpy.typing import ArrayLike

from events.actions import Action
from events.values import GameInfo, GameState


@dataclass(frozen=True)
class Observation:
    """What a game shows after an action. A value outside these ranges ends the episode.

    `frames` is one 64×64 grid of the colours 0 to 15, indexed [y, x], or a list of such grids for
    an animation. `level` counts the levels cleared, and never falls. `state` is "NOT_FINISHED",
    "GAME_OVER" or "WIN". `legal` holds the ids, from 0 to 7, of the actions that the game offers.
    `win_levels` is the number of levels in the game, or 0 if it is not known.
    """

    frames: ArrayLike
    level: int
    state: GameState
    legal: Sequence[int]
    win_levels: int


class Refusal(Exception):
    """Raised by a game that did not play an action, and charges nothing for it."""


class Game(Protocol):
    """It is rebuilt by playing its actions again, so its chance must be `random`'s or numpy's."""

    def opening(self) -> Observation: ...

    def act(self, action: Action) -> Observation:
        """RESET restarts the present level."""


class Environment(Protocol):
    """Made with no arguments, in the driver and in each Environment actor."""

    def games(self) -> Sequence[GameInfo]: ...

    def start(self, game_id: str) -> Game: ...
