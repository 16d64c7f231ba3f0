"""A piece that leaves through a gap in the outer wall comes back on the opposite side."""

from arc_games.generator.runtime.board import LEFT, UP, BoardRule
from arc_games.generator.runtime.world import Kind


class Wrap(BoardRule):
    part = "twist"
    kinds = (Kind("gap", "gap", 2, 2),)
    takes = ("edges",)

    def attach(self) -> None:
        board = self.world
        if gaps := sorted(gap.place for gap in board.all("gap")):
            first, last = gaps
            outward = LEFT if last - first < board.width else UP
            board.links = [list(links) for links in board.links]
            board.links[first][outward], board.links[last][(outward + 2) % 4] = last, first
