"""How often something held, for each feature of an action."""

from collections.abc import Hashable

import numpy as np

from arc_agent.players.builtin.explorer.table import Floats, Ids, Table


class Features:
    """Numbers any hashable description from 1, in the order met. 0 stands for none."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, int] = {}

    def id(self, *description: Hashable) -> int:
        return self._ids.setdefault(description, len(self._ids) + 1)


class Tally:
    def __init__(self) -> None:
        self._counts = Table(floats=("trials", "successes"))

    def count(self, feature: int, success: bool = True) -> None:
        row = np.array([feature])
        trials, successes = self.trials(row)[0], self._counts.get("successes", row)[0]
        self._counts.set(feature, trials=trials + 1, successes=successes + success)

    def count_all(self, features: Ids) -> None:
        if len(features):
            self._counts.set(int(features.max()))
            self._counts["trials"][features] += 1

    def trials(self, features: Ids) -> Floats:
        return self._counts.get("trials", features)

    def rate(self, features: Ids, prior: Floats | float, weight: float) -> Floats:
        """The share of successes, counting the prior as `weight` trials."""
        successes = self._counts.get("successes", features)
        rate: Floats = (successes + weight * prior) / (self.trials(features) + weight)
        return rate
