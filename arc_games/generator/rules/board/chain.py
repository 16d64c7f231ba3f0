"""A pushed crate pushes the crate behind it."""

from arc_games.generator.runtime.board import CRATE, BoardRule


class Chain(BoardRule):
    part = "twist"
    kinds = (CRATE,)
    needs = ("push",)
    takes = ("meeting crates",)

    def attach(self) -> None:
        self.world.subjects["pushing"].update(self.world.crates)
