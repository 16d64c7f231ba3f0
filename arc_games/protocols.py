"""What an environment of your own must provide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from numpy.typing import ArrayLike

from events.actions import Action
from events.values import GameInfo, GameState
from events.worlds import Symbol


@dataclass(frozen=True)
class Observation:
    """What a game shows after an action. A value outside these ranges ends the episode.

    `frames` is a grid of up to 256×256 symbols' numbers, indexed [y, x], or a list of such grids
    for an animation. Text is a grid too: give a string, or a list of lines. A game of ARC's world
    shows 64×64 grids of the colours 0 to 15.

    `level` counts the levels cleared, and never falls. `win_levels` is the number of levels in the
    game, or 0 if it is not known. `state` is "NOT_FINISHED", "GAME_OVER", "WIN", or "OUT_OF_TIME"
    at the world's own time limit. `legal` holds the ids of the actions on offer, by default all.

    `symbols` is for a world that meets its symbols as it goes. It lists them all, and only grows.
    """

    frames: ArrayLike
    level: int | None = None
    state: GameState = "NOT_FINISHED"
    legal: Sequence[int] | None = None
    win_levels: int = 1
    message: str | None = None
    reward: float | None = None
    symbols: Sequence[Symbol] = ()


class Refusal(Exception):
    """Raised by a game that did not play an action, and charges nothing for it."""


class Game(Protocol):
    """It is rebuilt by playing its actions again, so its chance must be `random`'s or numpy's.

    It may have a method `close()`, which is called when its episode ends.
    """

    def opening(self) -> Observation: ...

    def act(self, action: Action) -> Observation:
        """RESET restarts the present level."""


class Environment(Protocol):
    """Made with no arguments, in the driver and in each Environment actor.

    A method gets more by naming a parameter that has no default. `games` can have `folder`, the
    Path of --games-dir or None, and `names`, the ids or prefixes that were asked for. `start` can
    have `folder`, `seed` and `text`. That is what the optional method `game_text(game_id)` returned
    after `games`, so a game that is read from a file needs no file where it is played.
    """

    def games(self) -> Sequence[GameInfo]: ...

    def start(self, game_id: str) -> Game: ...
