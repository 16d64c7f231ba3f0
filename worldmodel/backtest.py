"""Holds a world model to the history, one step at a time. A live check is simply the next step."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from events.actions import RESET_ID
from worldmodel.board.bars.deferred import DeferredBars
from worldmodel.board.drawing import Learned
from worldmodel.board.touches import touched
from worldmodel.contract import DecodedStep, Grid, Judgement, State, never
from worldmodel.faults import Abort, ContractError, Errors, Json, describe
from worldmodel.loading import Program
from worldmodel.rivals import Rival, candidates
from worldmodel.unknowns import Values

MIN_CLAIMED = 0.5
FRAME_DIFFERS = "the frame differs"
RAISED = "the model raised an exception"
LIFE_LOST = "a life was lost, but is_dead was False"
UNCLAIMED_KEPT = 40
_DETAILED_MISSES, _CELLS_TOLD = 3, 6


@dataclass(slots=True)
class _Trial:
    rival: Rival
    causes: list[str]
    predicted: NDArray[Any] | None = None
    claimed: int = 0
    unclaimed: list[int] = field(default_factory=list)
    news: list[str] = field(default_factory=list)
    # After a lost life the state is read from the frame, unless the world model drew that frame.
    restarts: bool = False
    touched: Collection[str] = ()


class Backtester:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.reader = program.reader()
        self._deferred = DeferredBars()
        self._families = [
            [self._rival(overall, own) for own in program.per_level] for overall in program.overall
        ]
        self.survivors = [rival for family in self._families for rival in family]
        self.position = -1
        self.verdict: Json = {}
        self._before: DecodedStep | None = None
        self._level = self._grounded_at = 0
        self._grounded = False
        self.checked = self._changed = 0
        # The letters that something has been moved onto.
        self.touched: set[str] = set()
        self._wrong: list[int] = []
        self._mismatches: list[Json] = []
        self._news: dict[str, None] = {}
        self._errors = Errors()
        self._earlier_levels: dict[int, dict[str, list[str]]] = {}

    def _rival(self, overall: Values, own: Values) -> Rival:
        learned = Learned()
        return Rival(
            self.program.instance(overall | own, self.reader, learned), overall, own, learned
        )

    @property
    def exact(self) -> int:
        return self.checked - len(self._wrong)

    @property
    def claimed(self) -> float:
        return self.survivors[0].claimed / self._changed if self._changed else 1.0

    @property
    def certified(self) -> bool:
        return not self._wrong and self.claimed >= MIN_CLAIMED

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
        self.verdict = {}
        (self.reader or self._deferred).see(step)
        before, self._before = self._before, step
        level_up = before is not None and step.level > before.level
        if step.grid is None:
            self._grounded = False
            return
        if self._grounded and before and step.action.id != RESET_ID:
            self._check(step, step.grid != before.grid, level_up)
        if step.won:
            self._grounded = False
        elif before is None or level_up or step.action.id == RESET_ID:
            self._ground(step.grid, step.level)

    def report(self) -> Json:
        return {
            "certified": self.certified,
            "checked": self.checked,
            "exact": self.exact,
            "claimed": round(self.claimed, 4),
            "wrong": self._wrong,
            "mismatches": self._mismatches,
            "new_looks": list(self._news)[-_CELLS_TOLD:],
            "errors": self._errors.reports(),
            "survivors": len(self.survivors),
            "unknowns": candidates([rival.values for rival in self.survivors]),
            "earlier_levels": self._earlier_levels,
            "has_goal": self.survivors[0].model.is_goal is not never,
            "tiles": self.program.tiles,
        }

    def _check(self, step: DecodedStep, moved: NDArray[np.bool_], level_up: bool) -> None:
        self.checked += 1
        # On the board, bars are the harness's work, so they count neither for nor against.
        own = moved & ~self.reader.bars.mask if self.reader else moved
        trials = [self._try(rival, step, own, level_up) for rival in self.survivors]
        fitting = [trial for trial in trials if not trial.causes]
        first = (fitting or trials)[0]
        self.touched.update(first.touched)
        if not level_up and not step.dead and not first.restarts:
            self._changed += int(np.count_nonzero(own))
        claimed = first.claimed + (0 if own.any() else int(np.count_nonzero(moved)))
        self.verdict = {"checked": True, "claimed": claimed, "unclaimed": first.unclaimed}
        if fitting and first.news:
            self.verdict["new_looks"] = first.news[:_CELLS_TOLD]
            self._news |= dict.fromkeys(first.news)
        # After a miss every rival's state is in doubt, so a later fit would be luck.
        in_doubt = bool(self._wrong) and self._wrong[-1] > self._grounded_at
        if not fitting:
            self._miss(trials, step)
        elif len(fitting) < len(trials) and not in_doubt:
            before = candidates([rival.values for rival in self.survivors])
            self.survivors = [trial.rival for trial in fitting]
            after = candidates([rival.values for rival in self.survivors])
            narrowed = {name: left for name, left in after.items() if left != before[name]}
            self.verdict["pruned"] = narrowed or after
        self._report_new_error()

    def _try(
        self, rival: Rival, step: DecodedStep, moved: NDArray[np.bool_], level_up: bool
    ) -> _Trial:
        if rival.error:
            return _Trial(rival, [RAISED])
        model, trial = rival.model, _Trial(rival, [])
        try:
            state = model.step(rival.state, step.action)
            trial.touched = touched(rival.state, state)
            if bool(model.is_goal(state)) != level_up:
                trial.causes.append(_disagreement("is_goal", "the level was", level_up, "cleared"))
            rival.state = state if level_up else self._follow(trial, state, step, moved)
        except BaseException as error:
            self._break(rival, error)
            trial.causes.append(RAISED)
        return trial

    def _follow(
        self, trial: _Trial, state: State, step: DecodedStep, moved: NDArray[np.bool_]
    ) -> State:
        """Judge a step that clears no level, and return the state to go on from."""
        model, bars = trial.rival.model, self.reader.bars if self.reader else None
        dead = bool(model.is_dead(state))
        trial.restarts = dead and (bars or self._deferred.now()).life_lost
        # On the board the harness counts the actions, so running out is no fault of the rules.
        ran_out = bars is not None and bars.ran_out
        if dead != step.dead and not trial.restarts and not (step.dead and ran_out):
            trial.causes.append(_disagreement("is_dead", "the game was", step.dead, "over"))
        if step.dead:
            return state
        if not trial.restarts:
            found = model.judge(state) or Judgement(model.predict(state))
            if not (bars and bars.life_lost and (found.wrong or found.differs_from(step.grid))):
                _compare(trial, found, step, moved)
                return model.observe(state, step.frames) if model.observe else state
            trial.restarts = True
            trial.causes += [] if ran_out else [LIFE_LOST]
        return model.ground(step.frames[-1], step.level)

    def _miss(self, trials: list[_Trial], step: DecodedStep) -> None:
        mismatch: Json = {"step": self.position, "causes": trials[0].causes}
        if (predicted := _shared_prediction(trials, step)) is not None:
            mismatch["predicted"] = predicted.tobytes().hex()
        self.verdict["mismatch"] = mismatch
        # The first few and the latest. In a run of misses, the first is the one that teaches.
        if self._wrong[-1:] != [self.position - 1] or self._grounded_at == self.position - 1:
            self._mismatches[_DETAILED_MISSES:] = [mismatch]
        self._wrong.append(self.position)

    def _ground(self, grid: Grid, level: int) -> None:
        if level != self._level:
            self._open_level(level)
        self._grounded, self._grounded_at = True, self.position
        for rival in self.survivors:
            rival.error = None
            try:
                rival.state = rival.first_state = rival.model.ground(grid.copy(), level)
            except BaseException as error:
                self._break(rival, error)
        self._report_new_error()

    def _open_level(self, level: int) -> None:
        """Level unknowns are fitted anew, under each combination of the others that survives."""
        if fitted := candidates([rival.per_level for rival in self.survivors]):
            self._earlier_levels[self._level] = fitted
        families = {id(family[0].overall): family for family in self._families}
        reopened = []
        for name, rivals in groupby(self.survivors, lambda rival: id(rival.overall)):
            first = next(rivals)
            claimed, earlier = first.claimed, first.earlier_levels | {self._level: first.per_level}
            learned = dict(first.learned)
            for rival in families[name]:
                rival.claimed, rival.earlier_levels = claimed, earlier
                rival.learned.clear()
                rival.learned |= learned
                reopened.append(rival)
        self.survivors, self._level = reopened, level

    def _break(self, rival: Rival, error: BaseException) -> None:
        if isinstance(error, Abort):
            raise error
        rival.state, rival.error = None, describe(error, self.position)

    def _report_new_error(self) -> None:
        error = self.survivors[0].error
        if error and error["step"] == self.position and error is not self.verdict.get("error"):
            self.verdict["error"] = error
            self._errors.add(error)


def _compare(trial: _Trial, found: Judgement, step: DecodedStep, moved: NDArray[np.bool_]) -> None:
    claims = found.claims >= 0
    trial.claimed, trial.news = int(np.count_nonzero(claims & moved)), found.news
    trial.unclaimed = np.flatnonzero(moved & ~claims)[:UNCLAIMED_KEPT].tolist()
    trial.rival.claimed += trial.claimed
    if found.wrong:
        more = len(found.wrong) - _CELLS_TOLD
        trial.causes.append("; ".join(found.wrong[:_CELLS_TOLD]) + f"; {more} more" * (more > 0))
    if found.differs_from(step.grid):
        trial.causes.append(FRAME_DIFFERS)
        trial.predicted = np.clip(found.claims.astype(int), -1, 99).astype(np.int8)


def _disagreement(function: str, subject: str, happened: bool, outcome: str) -> str:
    return f"{subject} {'' if happened else 'not '}{outcome}, but {function} was {not happened}"


def _shared_prediction(trials: list[_Trial], step: DecodedStep) -> NDArray[Any] | None:
    """What the rivals agree on, or the first one's grid where they are wrong in different cells."""
    grids = [trial.predicted for trial in trials if trial.predicted is not None]
    if len(grids) < len(trials) or len(grids) == 1:
        return trials[0].predicted
    shared = np.where((np.array(grids) == grids[0]).all(axis=0), grids[0], -1).astype(np.int8)
    return shared if ((shared >= 0) & (shared != step.grid)).any() else grids[0]
