"""Decides what each level of a game must teach or test."""

from random import Random
from typing import NamedTuple

from arc_games.generator.design.rule_sets import RuleSet
from arc_games.generator.design.tiers import FIRST_HARDENED, LATER_LENGTH, MACHINE_LENGTH, Tier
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
    # Whether a rule that turns the controls matters once it changes the keys of the solution.
    turned_controls_matter: bool
    # Whether the level will be hardened, so that the first search need only make it fit.
    coupled: bool
    # Whether a lone crate gets a second one, so that they are in each other's way.
    crowded: bool
    # Whether a layout is judged by its difficulty. Until a level is found, that costs too much.
    hardening: bool = False


def introductions(rules: RuleSet, tier: Tier, levels: int) -> list[list[RuleType]]:
    """The rules that are new on each level. Twists come last, and a second ends the game."""
    needed = rules.needed_by(rules.of("goal")[0])
    ordered = list(dict.fromkeys(needed + rules.of("mechanic") + rules.of("twist")))
    at_once = max(len(needed), tier.first_rules)
    if tier.hard_rules:
        # Further pieces come early, so that the middle levels can have them too.
        ordered[at_once:] = sorted(ordered[at_once:], key=lambda rule: "weight" not in rule.gives)
    new = [ordered[:at_once]] + [[rule] for rule in ordered[at_once:]]
    final = len(new) - len(rules.of("twist")) + 1
    return new[:final] + [[]] * (levels - len(new)) + new[final:]


def draw_lesson(
    rules: RuleSet, tier: Tier, levels: int, number: int, attempt: int, random: Random
) -> Lesson:
    """Later attempts ask for less, where the tier allows it."""
    new = introductions(rules, tier, levels)
    later, last = number >= levels // 2, number == levels - 1
    count = tier.later_rules + (last and not new[number] and attempt == 0) if later else 2
    # Two rules may be too few to make an early level as large as a hard game needs.
    count += tier.hard_rules and not later and attempt > 0
    known = [rule for introduced in new[:number] for rule in introduced]
    if rules.family == "machine" and last and new[number]:
        # The badges of two twists could cover each other.
        known = [rule for rule in known if rule.part != "twist"]
    wanted = rules.needed_by(rules.of("goal")[0])
    known = random.sample(known, len(known))
    coupled = tier.hard_rules and number >= FIRST_HARDENED
    if coupled and attempt < 2:
        known = _one_piece_first(known, wanted + new[number], rules)
    for rule in new[number] + known:
        if rule in new[number] or len(wanted) < count:
            wanted = list(dict.fromkeys([*wanted, *rules.needed_by(rule), rule]))

    first, second, final = tier.lengths
    length = second + (final - second) * (number - 1) // (levels - 2) if number else first
    eased = 0.8 ** min(attempt, 3)
    aim, demanding = round(length * eased), later and tier.resists_greed
    shortest = LATER_LENGTH if demanding else aim - aim // 5
    if coupled and rules.family == "machine":
        aim = shortest = LATER_LENGTH if demanding else MACHINE_LENGTH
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
        turned_controls_matter=tier.hard_rules,
        coupled=coupled,
        crowded=coupled and attempt < 2 and not (last and new[number]),
    )


def _one_piece_first(
    known: list[RuleType], present: list[RuleType], rules: RuleSet
) -> list[RuleType]:
    """Order the rules so that one of a level's adds a piece to plan for together with the hero.

    Further kinds of piece go last, because a level that has them is seldom small enough to solve.
    """

    def adds_piece(rule: RuleType) -> bool:
        together = (rule, *rules.needed_by(rule))
        return any(kind.role == "piece" for each in together for kind in each.kinds)

    weights = [] if any(map(adds_piece, present)) else [r for r in known if "weight" in r.gives]
    weights.sort(key=lambda rule: "crates" not in rule.gives)
    return weights[:1] + sorted(known, key=adds_piece)
