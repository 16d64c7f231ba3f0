"""Cheap planners that imitate a person who solves a level by eye.

Each knows the rules but keeps little in mind. A level that they solve well needs no real search.
"""

from itertools import combinations
from math import ceil

from arc_games.generator.runtime.world import Target, World

# A planner is defeated if it needs this many times the shortest solution, or finds none.
_DETOUR = 1.3
_BEAM_WIDTH = 4
_LONGEST_REPEATED_BLOCK = 6


class NoveltySearch:
    """A breadth-first search of width 2, which thinks about two variables at a time.

    It keeps a state only if some two of its variables have not had those values together before.
    """

    def __init__(self, world: World, depth: int) -> None:
        self.kept = {world.start}
        self.lengths: dict[Target, int] = {}
        self.steps = 0
        layer, moves = [world.start], range(len(world.moves))
        seen, pairs = {world.start, None}, set(combinations(enumerate(world.start), 2))
        for length in range(1, depth + 1):
            self.steps += len(layer) * len(moves)
            following = []
            for state in layer:
                for move in moves:
                    after = world.step(state, move)
                    if after is None or after in seen:
                        continue
                    seen.add(after)
                    for target in world.goal.met():
                        self.lengths.setdefault(target, length)
                    known = len(pairs)
                    pairs.update(combinations(enumerate(after), 2))
                    if len(pairs) > known:
                        following.append(after)
            layer = following
            self.kept.update(layer)

    def wins(self, target: Target, actions: int) -> bool:
        return self.lengths.get(target, actions + 1) <= actions


class SubgoalSearch:
    """Takes the shortest way to any state that looks nearer to the goal, and never takes it back.

    `length` is that of its solution, or None if it finds none within `actions`.
    """

    def __init__(self, world: World, target: Target, actions: int) -> None:
        self.length: int | None = None
        self.steps = 0
        world.load(world.start)
        nearest = world.goal.distance(target)
        layer, seen, moves = [world.start], {world.start}, range(len(world.moves))
        for length in range(1, actions + 1):
            self.steps += len(layer) * len(moves)
            following, subgoal = [], None
            for state in layer:
                for move in moves:
                    after = world.step(state, move)
                    if after is None or after in seen:
                        continue
                    if target in world.goal.met():
                        self.length = length
                        return
                    seen.add(after)
                    following.append(after)
                    if (distance := world.goal.distance(target)) < nearest:
                        nearest, subgoal = distance, after
            layer, seen = ([subgoal], {subgoal}) if subgoal else (following, seen)


def beam_wins(world: World, target: Target, actions: int) -> bool:
    """Whether it wins to follow only the few lines of play that look nearest to the goal."""
    layer, seen = [world.start], {world.start}
    for _ in range(actions):
        distances = {}
        for state in layer:
            for move in range(len(world.moves)):
                after = world.step(state, move)
                if after is not None and after not in seen:
                    if target in world.goal.met():
                        return True
                    distances[after] = world.goal.distance(target)
        layer = sorted(distances, key=distances.__getitem__)[:_BEAM_WIDTH]
        seen.update(layer)
    return False


def is_solved_by_eye(world: World, shortest: int) -> bool:
    """Whether any of the planners wins a finished level without a long detour."""
    target, actions = world.target, near_shortest(shortest)
    return (
        beam_wins(world, target, actions)
        or SubgoalSearch(world, target, actions).length is not None
        or NoveltySearch(world, actions).wins(target, actions)
    )


def near_shortest(length: int) -> int:
    """The most actions in which a planner can win without counting as defeated."""
    return ceil(_DETOUR * length) - 1


def decisions(moves: list[int]) -> int:
    """The length of a solution if repeating a button, or a short block of them, costs nothing."""
    count = done = 0
    while done < len(moves):
        repeated = [
            size
            for size in range(1, min(done, _LONGEST_REPEATED_BLOCK) + 1)
            if moves[done - size : done] == moves[done : done + size]
        ]
        count += not repeated
        done += max(repeated, default=1)
    return count
