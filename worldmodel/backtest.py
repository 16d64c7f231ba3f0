"""Holds a world model to the history, one step at a time. A live check is simply the next step.

This is the one loop that threads a state through history, whatever the state is wanted for.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from events.actions import RESET_ID
from worldmodel.board.bars import Bars
from worldmodel.board.bars.deferred import DeferredBars
from worldmodel.claims import Claims
from worldmodel.contract import DecodedStep, Grid, State, WorldModel, never
from worldmodel.faults import ContractError, Errors, Json
from worldmodel.loading import Program
from worldmodel.predictions import CELLS_TOLD, Prediction, RealStep, predict, shared_grid
from worldmodel.rivals import Rival, Rivals, candidates

if TYPE_CHECKING:
    # A sandbox starts faster without pydantic.
    from events.backtests import SkipReason

MIN_CLAIMED = 0.5
UNCLAIMED_KEPT = 40
_DETAILED_MISSES = 3


class Backtester:
    """With `fitted`, the unknowns keep that rival's values. Without `drawn`, only states count.

    `verdict` is on the last step. If that was checked, `last` has it with the believed prediction.
    """

    def __init__(self, program: Program, fitted: Rival | None = None, drawn: bool = True) -> None:
        self.program, self.reader, self._drawn = program, program.reader(), drawn
        self._deferred = DeferredBars()
        self._rivals = Rivals(program, self.reader, fitted)
        self.position = -1
        self.verdict: Json = {}
        self.last: tuple[RealStep, Prediction] | None = None
        self._before: DecodedStep | None = None
        self._grounded, self._grounded_at = False, -1
        self.checked = 0
        self._skipped: Counter[SkipReason] = Counter()
        self._claims = Claims()
        # The letters that something has been moved onto.
        self.touched: set[str] = set()
        self._wrong: list[int] = []
        self._mismatches: list[Json] = []
        self._news: dict[str, None] = {}
        self._errors = Errors()

    @property
    def survivors(self) -> list[Rival]:
        return self._rivals.survivors

    @property
    def exact(self) -> int:
        return self.checked - len(self._wrong)

    @property
    def claimed(self) -> float:
        changed = self._claims.changed
        return self.survivors[0].claimed / changed if changed else float(self.checked > 0)

    @property
    def certified(self) -> bool:
        held_to = self._claims.changed - self._claims.by_timers()
        enough = self.survivors[0].claimed >= MIN_CLAIMED * held_to
        return self.checked > 0 and not self._wrong and enough

    @property
    def standing(self) -> Json:
        """What a search's result says of the world model that it was found in."""
        return {"certified": self.certified, "untested_model": not self.checked}

    def bars(self) -> Bars:
        return self.reader.bars if self.reader else self._deferred.now()

    def believed(self) -> list[Rival]:
        """The survivors that have a present state."""
        if not self._grounded:
            raise ContractError("there is no present state: a frame was lost, or the game is won")
        if rivals := [rival for rival in self.survivors if rival.error is None]:
            return rivals
        error = self.survivors[0].error or {}
        raise ContractError(
            f"there is no present state: at step {error['step']}, {error['message']}", error["line"]
        )

    def advance(self, step: DecodedStep) -> None:
        self.position += 1
        self.verdict, self.last = {}, None
        (self.reader or self._deferred).see(step)
        before, self._before = self._before, step
        cleared = before is not None and step.clears(before)
        if before and (reason := self._reason_to_skip(step)):
            self.verdict["skipped"] = reason
            self._skipped[reason] += 1
        elif before:
            changed = np.asarray(step.grid != before.grid)
            changed &= ~self.reader.bars.mask if self.reader else True
            on_board = self.reader is not None
            self._check(RealStep(step, cleared, changed, on_board, self.bars, self._drawn))
        if step.grid is None:
            self._grounded = False
            for rival in self.survivors:
                rival.state = None
        elif step.won:
            self._grounded = False
        elif self._grounded_at < 0 or cleared or step.action.id == RESET_ID:
            self._ground(step.grid, step.level)

    def report(self) -> Json:
        return {
            "certified": self.certified,
            "checked": self.checked,
            "exact": self.exact,
            "skipped": dict(self._skipped),
            "claimed": round(self.claimed, 4),
            "by_timers": round(self._claims.by_timers() / max(self._claims.changed, 1), 4),
            "unclaimed_steps": sorted(set(self._claims.unclaimed_steps()) - set(self._wrong)),
            "wrong": self._wrong,
            "mismatches": self._mismatches,
            "new_looks": list(self._news)[-CELLS_TOLD:],
            "errors": self._errors.reports(),
            "survivors": len(self.survivors),
            "unknowns": candidates([rival.values for rival in self.survivors]),
            "earlier_levels": self._rivals.earlier_levels,
            "has_goal": self.survivors[0].model.is_goal is not never,
            "tiles": self.program.tiles,
        }

    def _reason_to_skip(self, step: DecodedStep) -> "SkipReason | None":
        if step.grid is None:
            return "frame_lost"
        if step.action.id == RESET_ID:
            return "reset"
        if self._grounded:
            return None
        return "first_frame" if self._grounded_at < 0 else "no_state"

    def _check(self, real: RealStep) -> None:
        self.checked += 1
        predictions = [predict(rival, real, self.position) for rival in self.survivors]
        fitting = [prediction for prediction in predictions if not prediction.causes]
        first = (fitting or predictions)[0]
        self.last = real, first
        self.touched.update(first.touched)
        if real.counts_cells(first):
            self._claims.add(self.position, real.changed, first.claimed)
        left = real.changed & (False if first.claimed is None else ~first.claimed)
        unclaimed = np.flatnonzero(left)[:UNCLAIMED_KEPT].tolist()
        self.verdict = {"checked": True, "claimed": first.claimed_count, "unclaimed": unclaimed}
        if fitting and first.news:
            self.verdict["new_looks"] = first.news[:CELLS_TOLD]
            self._news |= dict.fromkeys(first.news)
        # After a miss every rival's state is in doubt, so a later fit would be luck.
        in_doubt = bool(self._wrong) and self._wrong[-1] > self._grounded_at
        if not fitting:
            self._miss(predictions, real.step)
        elif len(fitting) < len(predictions) and not in_doubt:
            self.verdict["pruned"] = self._rivals.keep([each.rival for each in fitting])
        self._report_new_error()

    def _miss(self, predictions: list[Prediction], step: DecodedStep) -> None:
        mismatch: Json = {"step": self.position, "causes": predictions[0].causes}
        if (predicted := shared_grid(predictions, step)) is not None:
            mismatch["predicted"] = predicted.tobytes().hex()
        self.verdict["mismatch"] = mismatch
        # The first few and the latest. In a run of misses, the first is the one that teaches.
        if self._wrong[-1:] != [self.position - 1] or self._grounded_at == self.position - 1:
            self._mismatches[_DETAILED_MISSES:] = [mismatch]
        self._wrong.append(self.position)

    def _ground(self, grid: Grid, level: int) -> None:
        self._rivals.open_level(level)
        self._grounded, self._grounded_at = True, self.position
        for rival in self.survivors:
            rival.error = None
            with rival.catching(self.position):
                rival.state = rival.first_state = rival.model.ground(grid.copy(), level)
        self._report_new_error()

    def _report_new_error(self) -> None:
        error = self.survivors[0].error
        if error and error["step"] == self.position and error is not self.verdict.get("error"):
            self.verdict["error"] = error
            self._errors.add(error)


def thread(
    program: Program, rival: Rival, history: Sequence[DecodedStep]
) -> Iterator[tuple[WorldModel, State]]:
    """A rival's state after each step, on fresh instances. It is None where there is none."""
    backtester = Backtester(program, rival, drawn=False)
    for step in history:
        backtester.advance(step)
        yield backtester.survivors[0].model, backtester.survivors[0].state
