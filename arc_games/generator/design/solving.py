"""Plays levels: exhaustively, along a given solution, at random and greedily."""

from random import Random
from typing import NamedTuple

from arc_games.generator.runtime.world import State, Target, World

# The official benchmark allows this many times the baseline for a level.
ALLOWANCE = 5


class Reached(NamedTuple):
    state: State
    length: int
    nearer_states: int


class Exploration:
    """A breadth-first search, so the way in which it first meets a target is a shortest one."""

    def __init__(self, world: World, depth: int, most_states: int, patience: int) -> None:
        """It ends early once `patience` actions in a row have led to no new target."""
        self._parents: dict[State, tuple[State, int] | None] = {world.start: None}
        world.load(world.start)
        self.targets = {target: Reached(world.start, 0, 0) for target in world.goal.met()}
        self.steps = 0
        parents, targets, step, met = self._parents, self.targets, world.step, world.goal.met
        layer, moves = [world.start], range(len(world.moves))
        latest = depth
        for length in range(1, depth + 1):
            self.steps += len(layer) * len(moves)
            following = []
            for state in layer:
                for move in moves:
                    after = step(state, move)
                    if after is not None and after not in parents:
                        parents[after] = state, move
                        following.append(after)
                        for target in met():
                            if target not in targets:
                                targets[target] = Reached(after, length, len(parents))
                                latest = length
            layer = following
            if not layer or len(parents) > most_states or () in targets:
                break
            if len(targets) > 1 and length >= latest + patience:
                break
        self.states = len(parents)

    def route(self, state: State) -> tuple[list[int], list[State]]:
        """The moves that lead to the state, and the state after each."""
        moves, states = [], []
        while parent := self._parents[state]:
            states.append(state)
            state, move = parent
            moves.append(move)
        return moves[::-1], states[::-1]


def wins(world: World, move_names: list[tuple[str, int]], target: Target) -> bool:
    state: State | None = world.start
    for name in move_names:
        if state is None or name not in world.move_names:
            return False
        state = world.step(state, world.move_names.index(name))
    return state is not None and target in world.goal.met()


def chance_wins(world: World, target: Target, actions: int, random: Random) -> bool:
    """Whether one walk of random moves wins. A death begins the level again."""
    state = world.start
    for move in random.choices(range(len(world.moves)), k=actions):
        after = world.step(state, move)
        if after is not None and target in world.goal.met():
            return True
        state = after or world.start
    return False


def greed_wins(world: World, target: Target, actions: int) -> bool:
    """Whether it wins to take each time the safe move to a new state that looks nearest."""
    state, seen = world.start, {world.start}
    for _ in range(actions):
        options = []
        for move in range(len(world.moves)):
            after = world.step(state, move)
            if after is not None and after not in seen:
                if target in world.goal.met():
                    return True
                options.append((world.goal.distance(target), move, after))
        if not options:
            return False
        state = min(options)[2]
        seen.add(state)
    return False
