"""The shortest plan so far, which every search tries to beat."""

from dataclasses import dataclass
from math import inf

from events.actions import Action
from worldmodel.faults import Json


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


@dataclass
class Outcome:
    """What one run of a process's searches did. The counts are those of that run alone."""

    best: Best
    edges: int
    states: int
    unknown_edges: int
    deepest: int
    active: bool
    errors: list[Json]
    # Whether the leading search goes on. `assumption` is set if it has just ended.
    leading: bool = False
    assumption: str = ""
    skipped_clicks: int = 0
    # What has been proved, in the sense of `BreadthFirst`.
    depth: int = 0
    exhausted: bool = False
    first_unknown: float = inf
