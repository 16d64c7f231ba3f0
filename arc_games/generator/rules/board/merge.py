"""Crates that are pushed together become one. The level is won when one is left."""

from arc_games.generator.runtime.board import CRATE, NOWHERE, Board
from arc_games.generator.runtime.world import Goal, Target


class Merge(Goal[Board]):
    kinds = (CRATE,)
    needs = ("push",)
    takes = ("meeting crates", "state space")

    def attach(self) -> None:
        self.world.bumps.append(self.merge)

    def merge(self, piece: int, other: int, direction: int) -> bool:
        if merged := piece in self.world.crates and other in self.world.crates:
            self.world.values[other] = NOWHERE
        return merged

    def left(self) -> list[int]:
        return [crate for crate in self.world.crates if self.world.values[crate] != NOWHERE]

    def met(self) -> list[Target]:
        return [()] if len(self.left()) == 1 else []

    def distance(self, target: Target) -> int:
        board, crates = self.world, self.left()
        cells = tuple(board.values[crate] for crate in crates)
        return 3 * board.shortfall(crates[:1], cells) + board.shortfall(board.heroes, cells[:1])
