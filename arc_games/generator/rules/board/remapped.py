"""Keys 1 to 4 move the hero, but not in their usual directions."""

from functools import partial
from itertools import permutations
from typing import ClassVar

from arc_games.generator.runtime.board import HERO, KEYS, BoardRule
from arc_games.generator.runtime.world import Move


class Remapped(BoardRule):
    part = "control"
    kinds = (HERO,)
    options: ClassVar = {"order": tuple(range(1, 24))}

    def attach(self) -> None:
        directions = list(permutations(KEYS.values()))[self.chosen["order"]]
        for key, direction in zip(KEYS, directions, strict=True):
            self.world.moves.append(Move(key, partial(self.world.walk, direction)))
