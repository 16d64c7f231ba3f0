"""A key opens only the lock of its own colour."""

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Kind


class Matching(BoardRule):
    part = "twist"
    kinds = (Kind("key", "item", tinted=True), Kind("lock", "barrier", tinted=True))
    needs = ("keys",)
    obstacle = True

    def attach(self) -> None:
        self.world.twists.add("matching keys")
