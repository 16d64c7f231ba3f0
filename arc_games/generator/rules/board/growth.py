"""A vine grows one cell for each move and bars the way. Stepping on the shears cuts it back."""

from functools import partial

from arc_games.generator.runtime.board import NOWHERE, BoardRule
from arc_games.generator.runtime.world import Face, Kind, Picture


class Growth(BoardRule):
    kinds = (Kind("root", "arrow"), Kind("shears", "item"), Kind("vine", "barrier", 0, 0))
    takes = ("clock",)
    obstacle = True

    def attach(self) -> None:
        board, root = self.world, self.world.all("root")[0]
        self.length, self.cells = board.slot("vine length"), list[int]()
        board.gates[root.place] = lambda *_: False
        cell = board.links[root.place][root.value]
        while cell != NOWHERE and cell not in board.marked:
            board.gates[cell] = partial(self.admits, len(self.cells))
            self.cells.append(cell)
            cell = board.links[cell][root.value]
        for shears in board.all("shears"):
            board.on_visit(shears.place, partial(board.assign, self.length, -1))
        board.after.append(self.grow)

    def admits(self, index: int, piece: int, cell: int, direction: int) -> bool:
        return index >= self.world.values[self.length]

    def grow(self) -> None:
        length = self.world.values[self.length]
        if length < 0 or (length < len(self.cells) and not self.world.occupied(self.cells[length])):
            self.world.values[self.length] += 1

    def pictures(self) -> list[Picture]:
        grown = self.cells[: max(self.world.values[self.length], 0)]
        return [self.world.picture(f"vine-{cell}", "vine", cell, Face(), 2) for cell in grown]
