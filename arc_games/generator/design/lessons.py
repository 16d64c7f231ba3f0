"""Decides what each level of a game must teach or test."""

from random import Random
from typing import NamedTuple

from arc_games.generator.design.rule_sets import RuleSet
from arc_games.generator.design.tiers import LATER_LENGTH, Tier
from arc_games.generator.rules import RuleType


class Lesson(NamedTuple):
    """Each of `rules` must matter on the level, and no other mechanic appears on it."""

    rules: list[RuleType]
    # A solution's length. The search tries for `aim`, and at its end accepts `shortest`.
    shortest: int
    aim: int
    longest: int
    # From 0 on the first level of an easy game to 1 on the last of a hard one.
    size: float
    # A level is rejected if fewer or more states than these are nearer than its goal.
    fewest_states: int
    most_states: int
    resists_chance: bool
    resists_greed: bool


def introductions(rules: RuleSet, tier: Tier, levels: int) -> list[RuleType | None]:
    """The rule that is new on each level. The twist follows every mechanic."""
    given = rules.needed_by(rules.of("goal")[0])
    new: list[RuleType | None] = [
        rule for rule in rules.of("mechanic") + rules.of("twist") if rule not in given
    ]
    if len(given) >= tier.first_rules:
        new.insert(0, None)
    return new + [None] * (levels - len(new))


def draw_lesson(
    rules: RuleSet, tier: Tier, levels: int, number: int, attempt: int, random: Random
) -> Lesson:
    """Later attempts ask for less, where the tier allows it."""
    new = introductions(rules, tier, levels)
    later, last = number >= levels // 2, number == levels - 1
    wanted = rules.needed_by(rules.of("goal")[0])
    known = [rule for rule in new[:number] if rule]
    random.shuffle(known)
    count = tier.later_rules + (last and attempt == 0) if later else min(number + 1, 2)
    for rule in [new[number], *known]:
        if rule and (rule is new[number] or len(wanted) < count):
            wanted = list(dict.fromkeys([*wanted, *rules.needed_by(rule), rule]))

    first, second, final = tier.lengths
    aim = second + (final - second) * (number - 1) // (levels - 2) if number else first
    demanding = later and tier.resists_greed
    size, aim = min(aim / 30, 1), round(aim * 0.8 ** min(attempt, 3))
    shortest = LATER_LENGTH if demanding else aim - aim // 5
    aim = max(aim, shortest)
    return Lesson(
        rules=wanted,
        shortest=shortest,
        aim=aim,
        longest=aim * 3 // 2 + 2,
        size=size,
        fewest_states=6 * shortest if demanding else 0,
        most_states=1600 if number else 300,
        resists_chance=tier.resists_chance and number > 0,
        resists_greed=demanding,
    )
