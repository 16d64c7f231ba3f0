"""The tokens and dollars that an episode has used."""

from dataclasses import dataclass, field

from events import types as e
from events.folds.base import Fold
from events.values import Usage

SPENDING_KINDS = ("model_replied", "model_call_failed", "episode_forked")


@dataclass
class Spending(Fold):
    """`unpriced` means that some tokens have no known price, so `cost` is too low."""

    usage: Usage = field(default_factory=Usage)
    cost: float = 0.0
    unpriced: bool = False

    def apply(self, record: e.Record) -> None:
        event = record.event
        match event.kind:
            case "model_replied" | "model_call_failed":
                self.usage += event.usage
                self.cost += event.cost or 0.0
                self.unpriced |= event.cost is None and event.usage.total > 0
            case "episode_forked":
                # The parent run paid for the events that a fork inherits.
                self.usage, self.cost, self.unpriced = Usage(), 0.0, False
        super().apply(record)
