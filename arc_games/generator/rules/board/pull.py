"""A crate follows a hero that walks straight away from it."""

from arc_games.generator.runtime.board import CRATE, BoardRule


class Pull(BoardRule):
    kinds = (CRATE,)
    gives = ("crates", "weight")
    takes = ("crates",)

    def attach(self) -> None:
        self.world.walked.append(self.pull)

    def pull(self, hero: int, origin: int, direction: int) -> None:
        board = self.world
        behind = board.links[origin][(direction + 2) % 4]
        for crate in board.crates:
            if board.values[crate] == behind and board.values[hero] != origin:
                board.move(crate, direction)
