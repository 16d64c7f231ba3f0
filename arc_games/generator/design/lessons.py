"""Decides what each level of a game must teach or test."""

from random import Random
from typing import NamedTuple

from arc_games.generator.design.rule_sets import RuleSet
from arc_games.generator.design.tiers import LATER_LENGTH, Tier
from arc_games.generator.rules import RuleType


class Lesson(NamedTuple):
    """Each of `rules` must matter on the level, and no other mechanic appears on it."""

    rules: list[RuleType]
    # A solution's length. The search tries for `aim`, and accepts `shortest` if it must.
    shortest: int
    aim: int
    longest: int
    # From near 0 on the first level of an easy game to 1 on the last of a hard one.
    size: float
    # Bounds on how many states are nearer to the start than the goal is.
    fewest_states: int
    most_states: int
    resists_chance: bool
    resists_greed: bool


def introductions(rules: RuleSet, tier: Tier, levels: int) -> list[list[RuleType]]:
    """The rules that are new on each level. The twist follows every mechanic."""
    needed = rules.needed_by(rules.of("goal")[0])
    ordered = list(dict.fromkeys(needed + rules.of("mechanic") + rules.of("twist")))
    at_once = max(len(needed), tier.first_rules)
    new = [ordered[:at_once]] + [[rule] for rule in ordered[at_once:]]
    return new + [[]] * (levels - len(new))


def draw_lesson(
    rules: RuleSet, tier: Tier, levels: int, number: int, attempt: int, random: Random
) -> Lesson:
    """Later attempts ask for less, where the tier allows it."""
    new = introductions(rules, tier, levels)
    later, last = number >= levels // 2, number == levels - 1
    count = tier.later_rules + (last and attempt == 0) if later else 2
    known = [rule for introduced in new[:number] for rule in introduced]
    wanted = rules.needed_by(rules.of("goal")[0])
    for rule in new[number] + random.sample(known, len(known)):
        if rule in new[number] or len(wanted) < count:
            wanted = list(dict.fromkeys([*wanted, *rules.needed_by(rule), rule]))

    first, second, final = tier.lengths
    length = second + (final - second) * (number - 1) // (levels - 2) if number else first
    eased = 0.8 ** min(attempt, 3)
    aim, demanding = round(length * eased), later and tier.resists_greed
    shortest = LATER_LENGTH if demanding else aim - aim // 5
    return Lesson(
        rules=wanted,
        shortest=shortest,
        aim=max(aim, shortest),
        longest=max(aim, shortest) * 3 // 2 + 2,
        size=min(length / 30, 1),
        fewest_states=tier.states if demanding else round(tier.states * eased),
        most_states=1600 if number else 400,
        resists_chance=tier.resists_chance and number > 0,
        resists_greed=demanding,
    )
