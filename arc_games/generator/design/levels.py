"""Searches for a level that fits a lesson, by changing a layout while that improves it.

One exploration of a layout finds the shortest way to every possible target, so the target is
chosen last, among the farthest. All effort is counted in steps, which keeps it reproducible.
"""

from dataclasses import dataclass, field, replace
from functools import cache
from math import inf
from random import Random

from arc_games.generator.design.boards import BoardLayouts
from arc_games.generator.design.difficulty import Difficulty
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
from arc_games.generator.runtime.board import CRATE, Board
from arc_games.generator.runtime.machine import Machine
from arc_games.generator.runtime.world import Json, Kind, State, Target, World

WORLDS: dict[str, type[World]] = {"board": Board, "machine": Machine}
# The effort allowed for a level, for each action that its solution should have.
_STEPS_PER_ACTION = 16_000
# Building a layout and its worlds takes about as long as this many steps.
_STEPS_PER_LAYOUT = 150
_CHANGES_WITHOUT_GAIN = 80
_TARGETS_TRIED = 4
_PATIENCE = 10
_RANDOM_WALKS = 40
# The bounds of a hardened level.
_HARDENED_LENGTH, _HARDENED_STATES = 48, 3000


@dataclass
class Candidate:
    level: Json
    idle: list[RuleType]
    moves: list[int] = field(default_factory=list)
    route: list[State] = field(default_factory=list)
    merit: float = -100
    fits: bool = False
    states: int = 0
    nearer_states: int = 0
    # Whether the merit is a rating of difficulty.
    rated: bool = False


class LevelSearch:
    def __init__(self, rules: RuleSet, random: Random) -> None:
        self._rules, self._random = rules, random
        self._layouts = (BoardLayouts if rules.family == "board" else MachineLayouts)(random)
        self.steps = 0

    def find(self, lesson: Lesson) -> Candidate | None:
        found = self._climb(lesson)
        return found and self._trimmed(found, lesson)

    def harden(self, found: Candidate, lesson: Lesson, steps: int) -> Candidate:
        """A level that still fits the lesson. Its merit is its difficulty, raised if possible."""
        lesson = lesson._replace(
            longest=max(_HARDENED_LENGTH, len(found.moves)),
            most_states=_HARDENED_STATES,
            hardening=True,
        )
        kinds, end, best = self._kinds_in(lesson), self.steps + steps, found
        if not found.rated:
            rated = self._judge(found.level, lesson, replace(found, merit=-inf))
            best = rated if rated.fits else replace(found, merit=0)
        while self.steps < end:
            changed = self._layouts.tighten(best.level, kinds, best.route)
            self.steps += _STEPS_PER_LAYOUT
            # A change that leaves the solution working seldom makes the level harder.
            world = build_world(self._rules, changed)
            if wins(world, [world.move_names[move] for move in best.moves], best.level["target"]):
                continue
            # Proving that a large level fits is costly, so it is done only for a gain.
            new = self._judge(changed, lesson, replace(best, merit=best.merit + 1.1))
            best = new if new.fits else best
        return replace(self._trimmed(best, lesson), rated=True)

    def _trimmed(self, found: Candidate, lesson: Lesson) -> Candidate:
        trimmed = self._layouts.trim(found.level)
        if trimmed != found.level and (tidier := self._judge(trimmed, lesson, found)).fits:
            return tidier
        return found

    def _climb(self, lesson: Lesson) -> Candidate | None:
        kinds = self._kinds_in(lesson)
        began, allowed = self.steps, _STEPS_PER_ACTION * lesson.aim
        best = acceptable = None
        stale, highest = 0, 0.0
        while (used := (self.steps - began) / allowed) < 1:
            # A climb that is far behind seldom recovers, and one that has enough need not go on.
            if used > 0.3 and (acceptable or highest < used * lesson.shortest):
                break
            if best is None or stale > _CHANGES_WITHOUT_GAIN or not best.moves:
                best, stale = self._judge(self._layouts.draw(kinds, lesson.size), lesson, None), 0
            else:
                idle = [kind for rule in best.idle for kind in self._kinds_of(rule)]
                changed = self._layouts.change(best.level, kinds, idle, best.route)
                new = self._judge(changed, lesson, best)
                stale = 0 if new.merit > best.merit + 0.5 else stale + 1
                best = new if new.merit >= best.merit - 0.3 or new.fits > best.fits else best
            if best.fits and len(best.moves) >= (lesson.shortest if lesson.coupled else lesson.aim):
                return best
            acceptable, highest = best if best.fits else acceptable, max(highest, best.merit)
        return acceptable

    def _judge(self, level: Json, lesson: Lesson, rival: Candidate | None) -> Candidate:
        """The layout with its best target. Work stops early on one that cannot match the rival."""
        to_beat, states = (rival.merit - 1, rival.states) if rival else (-100, 300)
        world = build_world(self._rules, level)
        found = self._explore(world, lesson.longest, min(lesson.most_states, 2 * states + 100))
        self.steps += _STEPS_PER_LAYOUT
        depth = max((reached.length for reached in found.targets.values()), default=0)
        without = cache(lambda name: build_world(self._rules, level, name))
        explored = cache(lambda name: self._explore(without(name), depth, 2 * found.states))

        def length_without(rule: RuleType, target: Target) -> float:
            reached = explored(rule.name()).targets.get(target)
            return reached.length if reached else inf

        best = Candidate(level, lesson.rules)
        unused = [twist.name() for twist in self._rules.of("twist") if twist not in lesson.rules]
        for merit, target in self._rank_targets(world, found, lesson, to_beat):
            reached = found.targets[target]
            moves, route = found.route(reached.state)
            if not moves or merit < max(to_beat, best.merit):
                break
            named = [world.move_names[move] for move in moves]
            if not all(wins(without(twist), named, target) for twist in unused):
                continue
            # A rule matters if the shortest solution has another length without it. Replaying is
            # a cheaper sign of that, so it stands in until the level is otherwise finished.
            self.steps += len(moves) * len(lesson.rules)
            enabling = [rule for rule in lesson.rules if not rule.obstacle]
            idle = [rule for rule in enabling if wins(without(rule.name()), named, target)]
            if merit - len(idle) * lesson.aim / 2 < to_beat or (idle and lesson.hardening):
                continue
            obstacles = [rule for rule in lesson.rules if rule.obstacle]
            idle += [rule for rule in obstacles if length_without(rule, target) >= len(moves)]
            is_broad = reached.nearer_states >= lesson.fewest_states
            finished = not idle and len(moves) >= lesson.shortest and is_broad
            if finished:
                idle = [
                    rule
                    for rule in enabling
                    if not (lesson.turned_controls_matter and "heading" in rule.takes)
                    if length_without(rule, target) == len(moves)
                ]
            fits = finished and not idle and not self._is_too_easy(world, target, moves, lesson)
            merit -= len(idle) * lesson.aim / 2 + (finished and not fits)
            if fits or merit > best.merit:
                level = level | {"target": target}
                best = Candidate(
                    level, idle, moves, route, merit, fits, found.states, reached.nearer_states
                )
            if fits:
                break
        return best

    def _rank_targets(
        self, world: World, found: Exploration, lesson: Lesson, to_beat: float
    ) -> list[tuple[float, Target]]:
        """The few targets that are worth trying, each after its merit, and the best first."""
        if lesson.hardening:
            difficulty = Difficulty(world, found)
            ranked = difficulty.rank(lesson.shortest, to_beat)
            self.steps += difficulty.steps
            return ranked[:_TARGETS_TRIED]
        return [
            (_merit(reached.length, reached.nearer_states, found.states, lesson), target)
            for target, reached in list(found.targets.items())[: -_TARGETS_TRIED - 1 : -1]
        ]

    def _kinds_in(self, lesson: Lesson) -> list[Kind]:
        present = self._rules.of("control", "goal") + lesson.rules
        kinds = [kind for rule in present for kind in rule.kinds]
        pieces = sum(kind.role == "piece" for kind in kinds)
        return kinds + [CRATE] * (lesson.crowded and CRATE in kinds and pieces == 2)

    def _kinds_of(self, rule: RuleType) -> list[Kind]:
        return [kind for each in (rule, *self._rules.needed_by(rule)) for kind in each.kinds]

    def _is_too_easy(self, world: World, target: Target, moves: list[int], lesson: Lesson) -> bool:
        actions = ALLOWANCE * len(moves)
        if lesson.resists_greed and greed_wins(world, target, actions):
            return True
        walks = _RANDOM_WALKS if lesson.resists_chance else 0
        self.steps += walks * actions // 2
        return any(chance_wins(world, target, actions, self._random) for _ in range(walks))

    def _explore(self, world: World, depth: int, most_states: int) -> Exploration:
        found = Exploration(world, depth, most_states, _PATIENCE)
        self.steps += found.steps
        return found


def _merit(length: int, nearer_states: int, states: int, lesson: Lesson) -> float:
    breadth = min(nearer_states / max(lesson.fewest_states, 1), 1)
    return min(length, lesson.aim) + 4 * breadth - states / 300


def build_world(rules: RuleSet, level: Json, without: str = "") -> World:
    """A rule that is left out leaves its things inert, or takes them along if they only hinder."""
    for rule in rules.of("mechanic"):
        if rule.obstacle and rule.name() == without:
            own = {kind.name for kind in rule.kinds}
            level = level | {"things": [each for each in level["things"] if each[0] not in own]}
    return WORLDS[rules.family](rules.chosen, level, {}, without)
