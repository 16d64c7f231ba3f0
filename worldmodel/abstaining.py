"""What a world model's `step` may answer in place of a state."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from worldmodel.board.rules import Unknown
from worldmodel.contract import State
from worldmodel.keys import StateKey


@dataclass(frozen=True)
class Abstention(Unknown):
    """The outcome is not known, except for the `values` that a board has afterwards."""

    values: dict[str, Any] = field(default_factory=dict, compare=False)

    def set(self, **values: Any) -> "Abstention":
        return Abstention(self.values | values)

    def __repr__(self) -> str:
        return "UNKNOWN"


@dataclass(frozen=True)
class Chance(Unknown):
    """One of the `outcomes` will happen. A backtest checks that, but no plan can rest on it."""

    outcomes: tuple[State, ...] = field(compare=False)

    def __str__(self) -> str:
        return f"Chance chooses among {len(self.outcomes)} outcomes."


UNKNOWN = Abstention()


def one_of(*given: Any) -> State:
    """Leave a step to chance. Where all the outcomes are the same state, that state is certain.

    The outcomes are the arguments, or the items of one list, set or generator.
    """
    gathered = len(given) == 1 and isinstance(given[0], list | set | Iterator)
    outcomes: Iterable[State] = given[0] if gathered else given
    listed = [
        inner
        for outcome in outcomes
        for inner in (outcome.outcomes if isinstance(outcome, Chance) else [outcome])
    ]
    if not listed:
        raise ValueError("one_of needs at least one state")
    if unknown := [outcome for outcome in listed if isinstance(outcome, Unknown)]:
        return unknown[0]
    distinct = tuple(dict(zip(map(StateKey(), listed), listed, strict=True)).values())
    return distinct[0] if len(distinct) == 1 else Chance(distinct)
