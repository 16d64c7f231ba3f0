"""With a third portal, each leads on to the next, and none leads back."""

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Kind


class Relay(BoardRule):
    part = "twist"
    kinds = (Kind("portal", "floor"),)
    needs = ("portals",)

    def attach(self) -> None:
        self.world.twists.add("third portal")
