"""The hero pushes a crate by walking into it."""

from arc_games.generator.runtime.board import CRATE, BoardRule


class Push(BoardRule):
    kinds = (CRATE,)
    gives = ("crates", "weight")
    takes = ("crates",)

    def attach(self) -> None:
        self.pushers = self.world.subjects["pushing"]
        self.world.bumps.append(self.push)

    def push(self, piece: int, other: int, direction: int) -> bool:
        board = self.world
        return piece in self.pushers and other in board.crates and board.move(other, direction)
