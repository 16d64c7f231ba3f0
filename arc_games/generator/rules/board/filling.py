"""A crate that is moved into a pit fills it, and the pit becomes floor."""

from arc_games.generator.runtime.board import CRATE, BoardRule


class Filling(BoardRule):
    part = "twist"
    kinds = (CRATE,)
    needs = ("push", "pits")

    def attach(self) -> None:
        self.world.subjects["falling"].update(self.world.crates)
