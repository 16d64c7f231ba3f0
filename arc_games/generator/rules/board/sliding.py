"""The hero slides until something stops it, or until it reaches a marked cell."""

from arc_games.generator.runtime.board import BoardRule


class Sliding(BoardRule):
    part = "style"
    takes = ("stride", "edges", "slipping")

    def attach(self) -> None:
        self.world.stride = self.slide

    def slide(self, hero: int, direction: int) -> bool:
        board, moved = self.world, False
        while board.move(hero, direction):
            moved = True
            if board.values[hero] in board.marked:
                break
        return moved
