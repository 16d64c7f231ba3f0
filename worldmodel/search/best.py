"""The shortest plan so far, which every search tries to beat."""

from dataclasses import dataclass
from math import inf

from events.actions import Action


@dataclass
class Best:
    plan: list[Action] | None = None
    # The search that found the plan, and the plan's length before it was shortened.
    method: str = ""
    found_length: int = 0

    @property
    def length(self) -> float:
        return inf if self.plan is None else len(self.plan)

    def offer(self, plan: list[Action], method: str) -> None:
        if len(plan) < self.length:
            self.plan, self.method, self.found_length = plan, method, len(plan)

    def offer_shortened(self, plan: list[Action]) -> None:
        if len(plan) < self.length:
            self.plan = plan

    def take(self, other: "Best") -> None:
        if other.length < self.length:
            self.plan, self.method, self.found_length = other.plan, other.method, other.found_length
