"""What an environment of your own must provide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from numpy.typing import ArrayLike

from events.actions import Action
from events.values import GameInfo, GameState


@dataclass(frozen=True)
class Observation:
    """`frames` is one 64×64 grid or an action's animation. `level` counts the levels cleared."""

    frames: ArrayLike
    level: int
    state: GameState
    legal: Sequence[int]
    win_levels: int


class Refusal(Exception):
    """Raised by a game that did not play an action, and charges nothing for it."""


class Game(Protocol):
    """Must be deterministic: it is rebuilt by playing its actions again."""

    def opening(self) -> Observation: ...

    def act(self, action: Action) -> Observation:
        """RESET restarts the present level."""


class Environment(Protocol):
    """Made with no arguments, in the driver and in each Environment actor."""

    def games(self) -> Sequence[GameInfo]: ...

    def start(self, game_id: str) -> Game: ...
