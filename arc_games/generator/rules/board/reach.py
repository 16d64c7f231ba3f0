"""The level is won when every hero stands on an exit."""

from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.world import Face, Goal, Kind, Picture, Target


class Reach(Goal[Board]):
    kinds = (Kind("exit", "target", 0, 0),)
    weight = 2

    def met(self) -> list[Target]:
        board = self.world
        cells = board.values[: len(board.heroes)]
        return [tuple(sorted(cells))] if board.taken.isdisjoint(cells) else []

    def distance(self, target: Target) -> int:
        return self.world.shortfall(self.world.heroes, target)

    def pictures(self) -> list[Picture]:
        board = self.world
        return [board.picture(f"exit-{cell}", "exit", cell, Face()) for cell in board.target]
