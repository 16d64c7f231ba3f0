"""Draws a set of rules that can work together."""

from dataclasses import dataclass
from random import Random

from arc_games.generator.design.tiers import Tier
from arc_games.generator.rules import RuleType, rules_of
from arc_games.generator.runtime.world import Chosen


@dataclass(frozen=True)
class RuleSet:
    family: str
    chosen: Chosen

    def of(self, *parts: str) -> list[RuleType]:
        return [rule for rule, _ in self.chosen if rule.part in parts]

    def needed_by(self, rule: RuleType) -> list[RuleType]:
        """The mechanics without which the rule makes no sense on a level."""
        needed = []
        for need in rule.needs:
            provider = next(each for each in self.of("mechanic") if _provides(each, need))
            needed += [*self.needed_by(provider), provider]
        return list(dict.fromkeys(needed))


def draw_rules(family: str, tier: Tier, random: Random) -> RuleSet:
    """The mechanics are listed after those that they need."""
    common = [rule for rule in rules_of(family) if rule.name() not in tier.left_out]
    hard = rules_of(f"hard_{family}")
    hard_mechanics = min(2, sum(rule.part == "mechanic" for rule in hard)) * tier.hard_rules

    def add(
        rules: list[RuleType], part: str, need: str = "", available: list[RuleType] = common
    ) -> list[RuleType]:
        """The rules with one more and all that it needs, or no rules if that cannot be done."""
        taken = {each for rule in rules for each in rule.takes}
        fitting = [
            rule
            for rule in available
            if rule.part == part and rule not in rules and taken.isdisjoint(rule.takes)
            if not need or _provides(rule, need)
        ]
        if not fitting:
            return []
        # The weights favour the plainest controls and goals, which hard games do not need.
        weights = [1 if tier.hard_rules else rule.weight for rule in fitting]
        new = random.choices(fitting, weights)[0]
        rules = [*rules, new]
        for wanted in new.needs:
            if rules and not any(_provides(rule, wanted) for rule in rules):
                rules = add(rules, "mechanic", wanted)
        return rules and [*(rule for rule in rules if rule is not new), new]

    def mechanics(rules: list[RuleType]) -> int:
        return sum(rule.part == "mechanic" for rule in rules)

    while True:
        rules = add([], "control")
        for part in ["goal", "twist"] + ["style"] * (random.random() < tier.styled):
            rules = rules and add(rules, part)
        if tier.hard_rules:
            rules = rules and add(rules, "twist", available=hard)
        while rules and mechanics(rules) < tier.mechanics - hard_mechanics:
            rules = add(rules, "mechanic")
        for _ in range(hard_mechanics):
            rules = rules and add(rules, "mechanic", available=hard)
        lacks_piece = hard_mechanics and not any("weight" in rule.gives for rule in rules)
        if mechanics(rules) == tier.mechanics and not lacks_piece:
            options = [{k: random.choice(v) for k, v in rule.options.items()} for rule in rules]
            return RuleSet(family, list(zip(rules, options, strict=True)))


def _provides(rule: RuleType, need: str) -> bool:
    return rule.part == "mechanic" and (need == rule.name() or need in rule.gives)
