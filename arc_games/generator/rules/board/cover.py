"""The level is won when a crate stands on every socket."""

from itertools import combinations

from arc_games.generator.runtime.board import NOWHERE, Board
from arc_games.generator.runtime.world import Face, Goal, Kind, Picture, Target


class Cover(Goal[Board]):
    kinds = (Kind("socket", "target", 0, 0),)
    needs = ("crates",)

    def met(self) -> list[Target]:
        board = self.world
        cells = sorted({board.values[crate] for crate in board.crates} - board.taken - {NOWHERE})
        return [(cell,) for cell in cells] + list(combinations(cells, 2))

    def distance(self, target: Target) -> int:
        board = self.world
        crates = tuple(board.values[crate] for crate in board.crates)
        return 3 * board.shortfall(board.crates, target) + board.shortfall(board.heroes, crates)

    def pictures(self) -> list[Picture]:
        board = self.world
        return [board.picture(f"socket-{cell}", "socket", cell, Face()) for cell in board.target]
