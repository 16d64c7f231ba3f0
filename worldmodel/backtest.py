"""Holds a world model to the history, one step at a time. A live check is simply the next step.

This is the one loop that threads a state through history, whatever the state is wanted for.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from events.actions import RESET_ID
from worldmodel.board import Board
from worldmodel.board.bars import Bars
from worldmodel.board.bars.deferred import DeferredBars
from worldmodel.board.rules import Learner
from worldmodel.contract import DecodedStep, Grid, State, WorldModel, changed_cells
from worldmodel.faults import ContractError, Errors, Json
from worldmodel.loading import Program
from worldmodel.outcomes import Outcomes
from worldmodel.predictions import CELLS_TOLD, Prediction, RealStep, predict
from worldmodel.present import Present
from worldmodel.rivals import Rival, Rivals, candidates
from worldmodel.scoresheet import Scoresheet, mismatch_of

if TYPE_CHECKING:
    # A sandbox starts faster without pydantic.
    from events.backtests import SkipReason

MIN_CLAIMED = 0.5
UNCLAIMED_KEPT = 40


class Backtester:
    """With `fitted`, the unknowns keep that rival's values. Without `drawn`, only states count.

    `verdict` is on the last step. If that was checked, `last` has it with the believed prediction.
    With `hindsight` the learned rules learn no more, and every step is handed to their last form.
    """

    def __init__(
        self,
        program: Program,
        fitted: Rival | None = None,
        drawn: bool = True,
        hindsight: bool = False,
    ) -> None:
        self.program, self.reader, self._drawn = program, program.reader(), drawn
        self._deferred = DeferredBars(program.world)
        self._present = Present(program.world, list(program.glyphs))
        self._rivals = Rivals(program, self.reader, fitted, self._present)
        self._past_rules = None if hindsight else program.past_rules
        if hindsight and program.past_rules:
            self._present.rules = program.past_rules.after(len(program.past_rules) - 1)[0]
        self.position = -1
        self.verdict: Json = {}
        self.last: tuple[RealStep, Prediction] | None = None
        self._before: DecodedStep | None = None
        self._grounded, self._grounded_at = False, -1
        self._sheet, self._outcomes = Scoresheet(program.world.pixels), Outcomes()
        # The letters that something has been moved onto.
        self.touched: set[str] = set()
        self._errors = Errors()

    @property
    def survivors(self) -> list[Rival]:
        return self._rivals.survivors

    @property
    def learner(self) -> Learner | None:
        return None if self._past_rules is None else self._past_rules.learner

    @property
    def checked(self) -> int:
        return self._sheet.checked

    @property
    def exact(self) -> int:
        return self._sheet.exact

    @property
    def claimed(self) -> float:
        changed = self._sheet.claims.changed
        return self.survivors[0].claimed / changed if changed else float(self.checked > 0)

    @property
    def certified(self) -> bool:
        held_to = self._sheet.claims.changed - self._sheet.claims.by_timers()
        return self._sheet.sound and self.survivors[0].claimed >= MIN_CLAIMED * held_to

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
        self._present.see(step)
        if self._past_rules is not None and len(self._past_rules) == self.position:
            self._past_rules.learn(step)
        grid = step.grid
        before, self._before = self._before, step
        cleared = before is not None and step.clears(before)
        if before and (reason := self._reason_to_skip(step)):
            self.verdict["skipped"] = reason
            self._sheet.skipped[reason] += 1
        elif before and grid is not None and (earlier := before.grid) is not None:
            changed = changed_cells(earlier, grid)
            if self.reader:
                changed &= ~self.reader.bars.mask
            on_board = self.reader is not None
            self._check(RealStep(step, grid, cleared, changed, on_board, self.bars, self._drawn))
            if self._drawn:
                self._compare_outcomes(before, step)
        if grid is None:
            self._grounded = False
            for rival in self.survivors:
                rival.state = None
        elif step.won:
            self._grounded = False
        elif self._grounded_at < 0 or cleared or step.action.id == RESET_ID:
            self._ground(grid, step.level)
        if self._past_rules:
            self._take_rules(self.position)
            for rival in self.survivors if self._present.counters else ():
                if isinstance(rival.state, Board):
                    rival.state = rival.state.set(**self._present.counters)

    def report(self) -> Json:
        return self._sheet.report() | {
            "certified": self.certified,
            "claimed": round(self.claimed, 4),
            "two_outcomes": self._outcomes.found,
            "errors": self._errors.reports(),
            "survivors": len(self.survivors),
            "unknowns": candidates([rival.values for rival in self.survivors]),
            "earlier_levels": self._rivals.earlier_levels,
            "has_goal": self.survivors[0].model.has_goal,
            "tiles": self.program.tiles,
        }

    def _reason_to_skip(self, step: DecodedStep) -> "SkipReason | None":
        if step.shown is None:
            return "frame_lost"
        if step.action.id == RESET_ID:
            return "reset"
        if self._grounded:
            return None
        return "first_frame" if self._grounded_at < 0 else "no_state"

    def _check(self, real: RealStep) -> None:
        predictions = [self._predict(rival, real) for rival in self.survivors]
        fitting = [each for each in predictions if not each.causes or each.mended]
        first = (fitting or predictions)[0]
        if first.unknown:
            self._sheet.unknown.append(self.position)
            self.verdict = {"unknown": str(first.unknown)}
        else:
            self._count(real, first, predictions)
        if fitting and first.news and not first.mended:
            self.verdict["new_looks"] = first.news[:CELLS_TOLD]
            self._sheet.news |= dict.fromkeys(first.news)
        # After a miss every rival's state is in doubt, so a later fit would be luck.
        in_doubt = bool(self._sheet.wrong) and self._sheet.wrong[-1] > self._grounded_at
        if not fitting:
            mismatch = self.verdict["mismatch"] = mismatch_of(self.position, predictions, real.grid)
            self._sheet.miss(self.position, mismatch, self._grounded_at)
        elif len(fitting) < len(predictions) and not in_doubt:
            self.verdict["pruned"] = self._rivals.keep([each.rival for each in fitting])
        self._report_new_error()

    def _predict(self, rival: Rival, real: RealStep) -> Prediction:
        """A miss is the learned rules' own if it is gone once they have learned from the step."""
        before, self._present.handed = rival.state, False
        prediction = predict(rival, real, self.position)
        prediction.by_learned = self._present.handed
        if prediction.causes and prediction.by_learned and self._past_rules and not rival.error:
            self._take_rules(self.position)
            rival.state = before
            prediction.mended = not predict(rival, real, self.position).causes
            self._take_rules(self.position - 1)
        return prediction

    def _take_rules(self, position: int) -> None:
        assert self._past_rules is not None
        self._present.rules, self._present.counters = self._past_rules.after(position)

    def _count(self, real: RealStep, first: Prediction, predictions: list[Prediction]) -> None:
        self.last = real, first
        self.touched.update(first.touched)
        left = real.changed ^ (real.changed if first.claimed is None else first.claimed)
        unclaimed = left.ravel().nonzero()[0][:UNCLAIMED_KEPT].tolist()
        self.verdict = {"checked": True, "claimed": first.claimed_count, "unclaimed": unclaimed}
        self.verdict |= {"by_chance": first.by_chance, "by_learned": first.by_learned}
        if first.mended:
            self._sheet.mended.append(self.position)
            mismatch = mismatch_of(self.position, [first], real.grid)
            self.verdict |= {"mended": True, "mismatch": mismatch}
            return
        self._sheet.count(self.position, real, first)
        for prediction in predictions:
            prediction.rival.claimed += prediction.claimed_count

    def _compare_outcomes(self, before: DecodedStep, step: DecodedStep) -> None:
        bars = self.reader.bars if self.reader else None
        hidden, missed = bars.mask if bars and bars.found else None, "mismatch" in self.verdict
        pair = self._outcomes.add(self.position, before, step, hidden, missed)
        if pair and missed:
            self.verdict["two_outcomes"] = pair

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
