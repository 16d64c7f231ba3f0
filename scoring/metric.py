"""The measure that arms are compared by."""

from typing import NamedTuple


class Metric(NamedTuple):
    """Intervals, plots and the range of an unfinished game take their ends from here."""

    name: str
    lowest: float
    highest: float

    @property
    def span(self) -> float:
        """The largest difference between two games, either way."""
        return self.highest - self.lowest


RHAE = Metric("RHAE", 0.0, 100.0)
