"""Ice, belts, portals and springs move crates as they move the hero."""

from arc_games.generator.runtime.board import BoardRule


class Freight(BoardRule):
    part = "twist"
    needs = ("crates", "transport")

    def attach(self) -> None:
        self.world.subjects["transport"].update(self.world.crates)
