"""Searches for a level that fits a lesson, by changing a layout while that improves it.

One exploration of a layout finds the shortest way to every possible target, so the target is
chosen last, among the farthest. All effort is counted in steps, which keeps it reproducible.
"""

from dataclasses import dataclass, field
from functools import cache
from random import Random

from arc_games.generator.design.boards import BoardLayouts
from arc_games.generator.design.lessons import Lesson
from arc_games.generator.design.machines import MachineLayouts
from arc_games.generator.design.rule_sets import RuleSet
from arc_games.generator.design.solving import (
    ALLOWANCE,
    Exploration,
    chance_wins,
    greed_wins,
    wins,
)
from arc_games.generator.rules import RuleType
from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.machine import Machine
from arc_games.generator.runtime.world import Json, State, Target, World

WORLDS: dict[str, type[World]] = {"board": Board, "machine": Machine}
_STEPS_PER_LESSON = 160_000
# Building a layout and its worlds takes about as long as this many steps.
_STEPS_PER_LAYOUT = 250
_CHANGES_WITHOUT_GAIN = 30
_TARGETS_TRIED = 4
_RANDOM_WALKS = 24


@dataclass
class Candidate:
    level: Json
    idle: list[RuleType]
    moves: list[int] = field(default_factory=list)
    route: list[State] = field(default_factory=list)
    merit: float = -100
    fits: bool = False


class LevelSearch:
    def __init__(self, rules: RuleSet, random: Random) -> None:
        self._rules, self._random = rules, random
        self._layouts = (BoardLayouts if rules.family == "board" else MachineLayouts)(random)
        self.steps = 0

    def find(self, lesson: Lesson) -> Candidate | None:
        present = self._rules.of("control", "goal") + lesson.rules
        kinds = [kind for rule in present for kind in rule.kinds]
        limit, stale = self.steps + _STEPS_PER_LESSON, 0
        best = None
        while self.steps < limit:
            if best is None or stale > _CHANGES_WITHOUT_GAIN or not best.moves:
                best, stale = self._judge(self._layouts.draw(kinds, lesson.size), lesson, -100), 0
            else:
                idle = [kind for rule in best.idle for kind in rule.kinds]
                changed = self._layouts.change(best.level, kinds, idle, best.route)
                new = self._judge(changed, lesson, best.merit)
                stale = 0 if new.merit > best.merit else stale + 1
                best = new if new.merit >= best.merit or new.fits else best
            if best.fits:
                return best
        return None

    def _judge(self, level: Json, lesson: Lesson, to_beat: float) -> Candidate:
        """The layout with its best target. Work stops early on one that cannot reach `to_beat`."""
        world = self._world(level)
        found = self._explore(world, lesson.longest, lesson.most_states)
        self.steps += _STEPS_PER_LAYOUT
        without = cache(lambda rule: self._world(level, rule))
        explored = cache(lambda rule: self._explore(without(rule), lesson.longest, found.states))
        best = Candidate(level, lesson.rules)
        twist = self._rules.of("twist")[0]
        for target, reached in list(found.targets.items())[: -_TARGETS_TRIED - 1 : -1]:
            moves, route = found.route(reached.state)
            breadth = min(reached.nearer_states / max(lesson.fewest_states, 1), 1)
            merit = min(len(moves), lesson.shortest) + 4 * breadth
            if not moves or merit < max(to_beat, best.merit):
                break
            if twist not in lesson.rules and not wins(without(twist), moves, target):
                continue
            idle = []
            for rule in sorted(lesson.rules, key=lambda rule: rule.obstacle):
                self.steps += len(moves)
                if not rule.obstacle:
                    matters = not wins(without(rule), moves, target)
                elif matters := merit >= to_beat:
                    shortcut = explored(rule).targets.get(target)
                    matters = shortcut is not None and shortcut.length < len(moves)
                if not matters:
                    idle.append(rule)
                    merit -= lesson.shortest / 2
            fits = not idle and len(moves) >= lesson.shortest and breadth == 1
            if fits and self._is_too_easy(world, target, len(moves), lesson):
                fits, merit = False, merit - 1
            if fits or merit > best.merit:
                best = Candidate(level | {"target": target}, idle, moves, route, merit, fits)
            if fits:
                break
        return best

    def _is_too_easy(self, world: World, target: Target, length: int, lesson: Lesson) -> bool:
        actions = ALLOWANCE * length
        if lesson.resists_greed and greed_wins(world, target, actions):
            return True
        walks = _RANDOM_WALKS if lesson.resists_chance else 0
        self.steps += walks * actions // 2
        return any(chance_wins(world, target, actions, self._random) for _ in range(walks))

    def _explore(self, world: World, depth: int, most_states: int) -> Exploration:
        found = Exploration(world, depth, most_states)
        self.steps += found.steps
        return found

    def _world(self, level: Json, without: RuleType | None = None) -> World:
        return build_world(self._rules, level, without)


def build_world(rules: RuleSet, level: Json, without: RuleType | None = None) -> World:
    """A rule that is left out leaves its things inert, or takes them along if they only hinder."""
    if without and without.obstacle and without.part == "mechanic":
        own = {kind.name for kind in without.kinds}
        level = level | {"things": [thing for thing in level["things"] if thing[0] not in own]}
    return WORLDS[rules.family](rules.chosen, level, {}, without.name() if without else "")
