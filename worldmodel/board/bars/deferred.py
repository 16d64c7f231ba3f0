"""Follows the bars only when they are asked for, since most world models never need them."""

from events.worlds import World
from worldmodel.board.bars.tracking import Bars
from worldmodel.contract import DecodedStep


class DeferredBars:
    """It knows only the present level, so that catching up never takes long."""

    def __init__(self, world: World) -> None:
        self._world, self._bars, self._level = world, Bars(world), -1
        self._unread: list[DecodedStep] = []

    def see(self, step: DecodedStep) -> None:
        if step.level != self._level or not self._world.pixels:
            self._bars, self._level, self._unread = Bars(self._world), step.level, []
        self._unread.append(step)

    def now(self) -> Bars:
        for step in self._unread:
            self._bars.see(step)
        self._unread.clear()
        return self._bars
