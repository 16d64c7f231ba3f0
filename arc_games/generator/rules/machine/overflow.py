"""A gauge with a link moves another gauge on each time that it passes its own end."""

from functools import partial

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind


class Overflow(MachineRule):
    part = "twist"
    kinds = (Kind("link", "badge", tinted=True),)

    def attach(self) -> None:
        for link in self.world.all("link"):
            self.world.laps[link.place] = partial(self.world.turn, link.value)
