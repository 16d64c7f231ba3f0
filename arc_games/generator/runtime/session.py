"""What surrounds a level's rules: reading actions, the budget, lives, undo and the screen."""

from math import ceil
from typing import NamedTuple

from arc_games.generator.runtime.world import CLICK, Chosen, Json, Picture, State, World

UNDO_KEY = 7


class Position(NamedTuple):
    level: int
    state: State
    lives: int
    spent: int = 0
    earlier: tuple[State, ...] = ()
    won: bool = False
    lost: bool = False


class Session:
    """A whole game as functions of immutable positions."""

    def __init__(self, world: type[World], rules: Chosen, game: Json) -> None:
        self.game, self.look = game, game["look"]
        self.worlds = [world(rules, level, self.look) for level in game["levels"]]
        offered = {move.action for each in self.worlds for move in each.moves}
        self.actions = sorted(offered | ({UNDO_KEY} if game["undo"] else set()))

    def begin(self, level: int) -> Position:
        return Position(level, self.worlds[level].start, self.game["lives"])

    def act(self, before: Position, action: int, x: int | None, y: int | None) -> Position:
        """An action that is no move spends budget, and the world stands still."""
        world = self.worlds[before.level]
        level, state, lives, spent, earlier, won, lost = before
        if action == UNDO_KEY and earlier:
            state, earlier = earlier[-1], earlier[:-1]
        elif (move := self._move(before, action, x or 0, y or 0)) is not None:
            after = world.step(state, move)
            if after is None:
                lives, earlier, lost = lives - 1, (), lives == 1
                state = tuple(world.values) if lost else world.start
            else:
                if self.game["undo"] and after != state:
                    earlier += (state,)
                state, won = after, world.won()
        lost = not won and (lost or spent + 1 >= world.level["budget"])
        return Position(level, state, lives, spent + 1, earlier, won, lost)

    def spell(self, position: Position, move: int) -> tuple[int, ...]:
        """An action that makes the move: a key, or a click with its x and y."""
        world = self.worlds[position.level]
        action, _, area = world.moves[move]
        if area is None:
            return (action,)
        world.load(position.state)
        x, y, width, height = area()
        return CLICK, x + width // 2, y + height // 2

    def scenery(self, position: Position) -> list[Picture]:
        """The backdrop, the budget bar and the lives."""
        level, bar = self.worlds[position.level].level, self.look["bar"]
        left = max(ceil(bar["length"] * (1 - position.spent / level["budget"])), 0)
        line = (bar["full"] * left).ljust(bar["length"], bar["empty"])
        if self.game["lives"] > 1:
            line += f".{bar['life'] * 2}" * position.lives
        line = line.ljust(64, ".")[:: -1 if bar["reversed"] else 1]
        thickness = bar["thickness"]
        offset = 64 - thickness if bar["far"] else 0
        if bar["upright"]:
            drawn = Picture("bar", offset, 0, 5, [pixel * thickness for pixel in line])
        else:
            drawn = Picture("bar", 0, offset, 5, [line] * thickness)
        return [Picture("backdrop", 0, 0, 0, level["backdrop"]), drawn]

    def pictures(self, position: Position) -> list[Picture]:
        world = self.worlds[position.level]
        world.load(position.state)
        return self.scenery(position) + world.pictures()

    def _move(self, position: Position, action: int, x: int, y: int) -> int | None:
        world = self.worlds[position.level]
        for number, move in enumerate(world.moves):
            if move.action == action:
                if move.area is None:
                    return number
                world.load(position.state)
                left, top, width, height = move.area()
                if left <= x < left + width and top <= y < top + height:
                    return number
        return None
