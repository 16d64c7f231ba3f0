"""Keys 1 to 4 move the hero up, down, left and right."""

from functools import partial

from arc_games.generator.runtime.board import HERO, KEYS, BoardRule
from arc_games.generator.runtime.world import Move


class Arrows(BoardRule):
    part = "control"
    kinds = (HERO,)
    weight = 3

    def attach(self) -> None:
        for key, direction in KEYS.items():
            self.world.moves.append(Move(key, partial(self.world.walk, direction)))
