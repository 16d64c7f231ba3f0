"""A button moves its gauge one notch toward the reading of another."""

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind, Thing


class Follow(MachineRule):
    kinds = (Kind("follower", "button", tinted=True),)

    def attach(self) -> None:
        self.world.effects["follower"] = self.follow

    def follow(self, button: Thing) -> None:
        own, other = self.world.values[button.place], self.world.values[button.value]
        self.world.set({button.place: own + (other > own) - (other < own)})
