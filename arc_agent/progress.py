"""How far an episode has got, in the few values that a progress display needs."""

from typing import NamedTuple, get_args

from events.folds.timeline import Timeline
from events.values import Ending


class Progress(NamedTuple):
    """`level` counts the levels cleared. `phase` is what the episode is doing, or its ending.

    `output` is what its game or its plug-in has printed since the last update.
    """

    stream: str
    player: str
    level: int
    levels: int
    steps: int
    phase: str
    output: str = ""

    @classmethod
    def of(cls, episode: Timeline, phase: str) -> "Progress":
        levels = episode.now.win_levels if episode.timeline else 0
        return cls(episode.stream, episode.model, episode.level, levels, episode.steps, phase)

    @property
    def ended(self) -> bool:
        return self.phase in get_args(Ending)
