"""A chaser steps toward the hero after each move, sideways if it can. Meeting it is fatal."""

from functools import partial

from arc_games.generator.runtime.board import DOWN, LEFT, RIGHT, UP, BoardRule
from arc_games.generator.runtime.world import Kind


class Chasers(BoardRule):
    kinds = (Kind("chaser", "piece"),)
    takes = ("hero count", "clock")
    obstacle = True

    def attach(self) -> None:
        self.chaser = self.world.all("chaser")[0].number
        self.world.bumps.append(partial(self.world.fatal_meeting, self.chaser))
        self.world.after.append(self.chase)

    def chase(self) -> None:
        board = self.world
        y, x = divmod(board.values[self.chaser], board.width)
        row, column = divmod(board.values[0], board.width)
        if x != column and board.move(self.chaser, RIGHT if column > x else LEFT):
            return
        if y != row:
            board.move(self.chaser, DOWN if row > y else UP)
