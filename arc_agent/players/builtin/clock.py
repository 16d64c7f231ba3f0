"""How many actions a level's bar still allows."""

from math import inf

from worldmodel.board.bars import Bars
from worldmodel.contract import DecodedStep


class Clock:
    """`ran_out` and `refilled` tell of the last step. It `binds` once a bar has ever run out."""

    def __init__(self, bars: Bars) -> None:
        self._bars, self._refills = bars, 0
        self.binds = self.ran_out = self.refilled = False

    def see(self, step: DecodedStep) -> None:
        """Call this after the bars have seen the step."""
        bars, before = self._bars, self._refills
        self._refills = sum(bar.refills for bar in bars.found if bar.rate)
        self.ran_out = bars.ran_out and (step.dead or bars.life_lost)
        self.refilled = self._refills > before and not bars.life_lost
        self.binds |= self.ran_out

    @property
    def is_unsettled(self) -> bool:
        """Whether a bar is known to count the actions, but not yet how many it allows."""
        bars = self._bars
        return not bars.limit and any(bar.actions_left is not None for bar in bars.found)

    @property
    def allowance(self) -> tuple[float, float]:
        """The actions that are left now, and those that a full bar lasts."""
        bar = self._bars.limit
        return (bar.rate.actions_left, bar.rate.budget) if bar and bar.rate else (inf, inf)
