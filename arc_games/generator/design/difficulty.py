"""Rates the targets of a layout by how hard they are to plan for, which is not how far they are."""

from functools import cached_property
from math import log2

from arc_games.generator.design.shortcuts import (
    NoveltySearch,
    SubgoalSearch,
    beam_wins,
    decisions,
    near_shortest,
)
from arc_games.generator.design.solving import Exploration
from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.machine import Machine
from arc_games.generator.runtime.world import State, Target, World

# So many of the farthest targets are compared, and the planners try the most promising of them.
_TARGETS_COMPARED, _TARGETS_PLANNED = 100, 3
# A person can calculate what a run of one button does to gauges, which no planner here imitates.
_WORTH_OF_DECISION: dict[type[World], int] = {Board: 1, Machine: 4}
_WORTH_OF_REPEAT = -0.2
_WORTH_OF_DOUBLING_STATES = 5
# Beyond this, more states only make each further change slower to judge.
_ENOUGH_STATES = 1500
_WORTH_OF_DEFEATING_SUBGOALS = 16
_WORTH_OF_DEFEATING_BEAM = 8
_WORTH_OF_DEFEATING_NOVELTY = 16


class Difficulty:
    def __init__(self, world: World, found: Exploration) -> None:
        self._world, self._found = world, found
        self.steps = 0

    def rank(self, shortest: int, to_beat: float) -> list[tuple[float, Target]]:
        """Targets at least `shortest` away that are rated `to_beat` or more, the hardest first."""
        far = [target for target, each in self._found.targets.items() if each.length >= shortest]
        promising = sorted((self._plain_rating(each), each) for each in far[-_TARGETS_COMPARED:])
        planners = [
            (_WORTH_OF_DEFEATING_SUBGOALS, self._defeat_of_subgoals),
            (_WORTH_OF_DEFEATING_BEAM, self._defeat_of_beam),
            (_WORTH_OF_DEFEATING_NOVELTY, self._defeat_of_novelty),
        ]
        ranked = []
        for rating, target in promising[: -_TARGETS_PLANNED - 1 : -1]:
            route = self._found.route(self._found.targets[target].state)[1]
            # Starting from the best case lets the planners be skipped once the target has lost.
            rating += sum(worth for worth, _ in planners)
            for worth, defeat in planners:
                if rating >= to_beat:
                    rating -= worth * (1 - defeat(target, route))
            if rating >= to_beat:
                ranked.append((rating, target))
        return sorted(ranked, reverse=True)

    def _plain_rating(self, target: Target) -> float:
        reached = self._found.targets[target]
        decided = decisions(self._found.route(reached.state)[0])
        self.steps += reached.length
        doublings = log2(min(reached.nearer_states, _ENOUGH_STATES))
        repeats = reached.length - decided
        rating = _WORTH_OF_DECISION[type(self._world)] * decided + _WORTH_OF_REPEAT * repeats
        return rating + _WORTH_OF_DOUBLING_STATES * doublings

    # A defeat counts 1. A planner that wins with trouble counts up to a half, to guide the search.

    def _defeat_of_subgoals(self, target: Target, route: list[State]) -> float:
        actions = near_shortest(len(route))
        search = SubgoalSearch(self._world, target, actions)
        # Judging a state takes about as long as reaching it, here and in the other planners.
        self.steps += 2 * search.steps
        if search.length is None:
            return 1
        return (search.length - len(route)) / (actions + 1 - len(route)) / 2

    def _defeat_of_beam(self, target: Target, route: list[State]) -> float:
        actions = near_shortest(len(route))
        self.steps += 6 * actions * len(self._world.moves)
        return not beam_wins(self._world, target, actions)

    def _defeat_of_novelty(self, target: Target, route: list[State]) -> float:
        if not self._novelty.wins(target, near_shortest(len(route))):
            return 1
        return sum(state not in self._novelty.kept for state in route) / len(route) / 2

    @cached_property
    def _novelty(self) -> NoveltySearch:
        """One search serves every target."""
        farthest = max(reached.length for reached in self._found.targets.values())
        search = NoveltySearch(self._world, near_shortest(farthest))
        self.steps += 2 * search.steps
        return search
