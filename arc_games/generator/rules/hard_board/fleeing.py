"""A mouse in the hero's row or column steps away from it after each move, however far it is."""

from arc_games.generator.runtime.board import DOWN, LEFT, RIGHT, UP, BoardRule
from arc_games.generator.runtime.world import Kind


class Fleeing(BoardRule):
    kinds = (Kind("mouse", "piece"),)
    gives = ("weight",)
    takes = ("hero count",)

    def attach(self) -> None:
        self.mouse = self.world.all("mouse")[0].number
        self.world.after.append(self.flee)

    def flee(self) -> None:
        board = self.world
        y, x = divmod(board.values[self.mouse], board.width)
        row, column = divmod(board.values[0], board.width)
        if y == row:
            board.move(self.mouse, RIGHT if x > column else LEFT)
        elif x == column:
            board.move(self.mouse, DOWN if y > row else UP)
