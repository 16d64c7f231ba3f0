"""Designs a whole game: its rules, its levels, its look and its solutions."""

from dataclasses import dataclass
from hashlib import sha256
from math import ceil
from random import Random

from arc_games.generator.design.lessons import Lesson, draw_lesson, introductions
from arc_games.generator.design.levels import WORLDS, Candidate, LevelSearch
from arc_games.generator.design.rule_sets import RuleSet, draw_rules
from arc_games.generator.design.tiers import FIRST_HARDENED, TIERS, Tier
from arc_games.generator.looks.styles import dress
from arc_games.generator.runtime.session import Session
from arc_games.generator.runtime.world import Json
from events.actions import Action

_MACHINE_SHARE = 0.2
# A level gets this many attempts, and one more for each level that its failure would waste.
_FIRST_ATTEMPTS = 1
# Even the shortest level leaves this many actions for experiments, and the first has twice as many.
_LEAST_BUDGET = 48
# The levels are hardened for this long even in a game that has used up its steps.
_LEAST_HARDENING_STEPS = 1_000_000
_STEPS_PER_ROUND, _MERIT_PER_ROUND = 60_000, 3


@dataclass(frozen=True)
class Design:
    name: str
    tier: str
    rules: RuleSet
    # The look, the levels, the lives and whether there is undo, as a session reads them.
    game: Json
    # For each level, the names of the mechanics and twists that matter on it.
    lessons: list[list[str]]
    solutions: list[list[Action]]


def design_game(tier_name: str, seed: int, number: int) -> Design:
    """The game depends on these three alone, so a larger count begins with the same games."""
    key, tier = f"{tier_name}/{seed}/{number}", TIERS[tier_name]
    random = Random(key)
    family = "machine" if random.random() < _MACHINE_SHARE else "board"
    found, steps_left = None, tier.steps
    while found is None:
        rules = draw_rules(family, tier, random)
        search = LevelSearch(rules, random)
        found = _find_levels(search, rules, tier, random)
        steps_left -= search.steps
    if tier.steps:
        _harden(search, found, steps_left)

    slack = random.uniform(*tier.slack)
    levels = [
        each.level | {"budget": max(ceil(slack * len(each.moves)), _LEAST_BUDGET)}
        for each, _ in found
    ]
    levels[0]["budget"] *= 2
    game = {"lives": random.choice([1, 1, 2, 3]), "undo": random.random() < 0.3, "levels": levels}
    game["look"] = dress(rules, levels, tier, Random(f"{key}/look"))
    session = Session(WORLDS[family], rules.chosen, game)
    solutions = [_spell(session, level, each.moves) for level, (each, _) in enumerate(found)]
    name = "g" + sha256(key.encode()).hexdigest()[:9]
    lessons = [sorted(rule.name() for rule in lesson.rules) for _, lesson in found]
    return Design(name, tier_name, rules, game, lessons, solutions)


def _find_levels(
    search: LevelSearch, rules: RuleSet, tier: Tier, random: Random
) -> list[tuple[Candidate, Lesson]] | None:
    count = random.choice(tier.levels)
    found: dict[int, tuple[Candidate, Lesson]] = {}
    # The levels that are likeliest to fail go first, so that little work is lost.
    twisted = [introductions(rules, tier, count).index([twist]) for twist in rules.of("twist")]
    for number in sorted(range(count), key=lambda number: (number not in (0, *twisted), -number)):
        for attempt in range(_FIRST_ATTEMPTS + len(found)):
            lesson = draw_lesson(rules, tier, count, number, attempt, random)
            if candidate := search.find(lesson):
                found[number] = candidate, lesson
                break
        else:
            return None
    return [found[number] for number in range(count)]


def _harden(search: LevelSearch, found: list[tuple[Candidate, Lesson]], steps: int) -> None:
    """Each round goes to the easiest level, unless that has had many rounds already."""
    end = search.steps + max(steps, _LEAST_HARDENING_STEPS)
    rounds = dict.fromkeys(range(FIRST_HARDENED, len(found)), 0)

    def priority(number: int) -> tuple[bool, float]:
        candidate = found[number][0]
        return candidate.rated, candidate.merit + _MERIT_PER_ROUND * rounds[number]

    while search.steps < end:
        number = min(rounds, key=priority)
        candidate, lesson = found[number]
        found[number] = search.harden(candidate, lesson, _STEPS_PER_ROUND), lesson
        rounds[number] += 1


def _spell(session: Session, level: int, moves: list[int]) -> list[Action]:
    position, actions = session.begin(level), []
    for move in moves:
        actions.append(Action(*session.spell(position, move)))
        position = session.act(position, *actions[-1])
    return actions
