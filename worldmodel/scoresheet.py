"""What a backtest has found so far, step by step."""

from collections import Counter
from typing import TYPE_CHECKING

from worldmodel.claims import Claims
from worldmodel.contract import Grid, pack_grid
from worldmodel.faults import Json
from worldmodel.predictions import CELLS_TOLD, Prediction, RealStep, shared_grid

if TYPE_CHECKING:
    # A sandbox starts faster without pydantic.
    from events.backtests import SkipReason

_DETAILED_MISSES = 3


class Scoresheet:
    """Its counts have the meanings of a `Backtest`'s."""

    def __init__(self, drawn: bool) -> None:
        self.checked = self._by_chance = self._by_learned = 0
        self.skipped: Counter[SkipReason] = Counter()
        self.claims = Claims(drawn)
        self.unknown: list[int] = []
        self.mended: list[int] = []
        self.wrong: list[int] = []
        self.news: dict[str, None] = {}
        self._mismatches: list[Json] = []

    @property
    def exact(self) -> int:
        return self.checked - len(self.wrong)

    @property
    def sound(self) -> bool:
        """Whether no step was wrong, and at least half of the steps were predicted."""
        return not self.wrong and self.checked >= max(len(self.unknown) + len(self.mended), 1)

    def count(self, position: int, real: RealStep, believed: Prediction) -> None:
        self.checked += 1
        self._by_chance += believed.by_chance and not believed.causes
        self._by_learned += believed.by_learned and not believed.causes
        if real.counts_cells(believed):
            self.claims.add(position, real.changed, believed.claimed, believed.claimed_count)

    def miss(self, position: int, mismatch: Json, grounded_at: int) -> None:
        # The first few and the latest. In a run of misses, the first is the one that teaches.
        if self.wrong[-1:] != [position - 1] or grounded_at == position - 1:
            self._mismatches[_DETAILED_MISSES:] = [mismatch]
        self.wrong.append(position)

    def report(self) -> Json:
        return {
            "checked": self.checked,
            "exact": self.exact,
            "skipped": dict(self.skipped),
            "by_timers": round(self.claims.by_timers() / max(self.claims.changed, 1), 4),
            "unclaimed_steps": sorted(set(self.claims.unclaimed_steps()) - set(self.wrong)),
            "unknown_steps": self.unknown,
            "mended_steps": self.mended,
            "by_chance": self._by_chance,
            "by_learned": self._by_learned,
            "wrong": self.wrong,
            "mismatches": self._mismatches,
            "new_looks": list(self.news)[-CELLS_TOLD:],
        }


def mismatch_of(position: int, missed: list[Prediction], real: Grid) -> Json:
    mismatch: Json = {"step": position, "causes": missed[0].causes}
    predicted = shared_grid(missed, real)
    return mismatch if predicted is None else mismatch | {"predicted": pack_grid(predicted)}
