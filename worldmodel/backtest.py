"""Holds a model to history, one step at a time: a live check is the backtest's next step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldmodel.contract import RESET_ID, DecodedStep, Grid, State, WorldModel
from worldmodel.faults import Abort, ContractError, Errors, Json, describe
from worldmodel.loading import Program
from worldmodel.unknowns import Values

MIN_CLAIMED = 0.5
FRAME_DIFFERS = "the frame differs"
RAISED = "the model raised an exception"
_DETAILED_MISSES = 3


@dataclass
class Rival:
    """One combination of the unknowns, with the state that it threads."""

    model: WorldModel
    overall: Values
    per_level: Values
    state: State = None
    error: Json | None = None
    claimed: int = 0
    earlier_levels: dict[int, Values] = field(default_factory=dict)

    @property
    def values(self) -> Values:
        return self.overall | self.per_level


@dataclass(slots=True)
class _Trial:
    rival: Rival
    causes: list[str]
    predicted: NDArray[Any] | None = None
    claimed: int = 0


class Backtester:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._families = [
            [Rival(program.instance(overall | own), overall, own) for own in program.per_level]
            for overall in program.overall
        ]
        self.survivors = [rival for family in self._families for rival in family]
        self.position = -1
        self.verdict: Json = {}
        self._before: DecodedStep | None = None
        self._level = self._grounded_at = 0
        self._grounded = False
        self._checked = self._changed = 0
        self._wrong: list[int] = []
        self._mismatches: list[Json] = []
        self._errors = Errors()
        self._earlier_levels: dict[int, dict[str, list[str]]] = {}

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
            "checked": self._checked,
            "exact": self._checked - len(self._wrong),
            "claimed": round(self.claimed, 4),
            "wrong": self._wrong,
            "mismatches": self._mismatches,
            "errors": self._errors.reports(),
            "survivors": len(self.survivors),
            "unknowns": _candidates([rival.values for rival in self.survivors]),
            "earlier_levels": self._earlier_levels,
        }

    def _check(self, step: DecodedStep, moved: NDArray[np.bool_], level_up: bool) -> None:
        self._checked += 1
        if not level_up and not step.dead:
            self._changed += int(np.count_nonzero(moved))
        trials = [self._try(rival, step, moved, level_up) for rival in self.survivors]
        fitting = [trial for trial in trials if not trial.causes]
        self.verdict = {"checked": True, "claimed": (fitting or trials)[0].claimed}
        if not fitting:
            self._miss(trials, step)
        elif len(fitting) < len(trials):
            before = _candidates([rival.values for rival in self.survivors])
            self.survivors = [trial.rival for trial in fitting]
            after = _candidates([rival.values for rival in self.survivors])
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
            if bool(model.is_goal(state)) != level_up:
                trial.causes.append(_disagreement("is_goal", "the level was", level_up, "cleared"))
            if not level_up and bool(model.is_dead(state)) != step.dead:
                trial.causes.append(_disagreement("is_dead", "the game was", step.dead, "over"))
            if not level_up and not step.dead:
                predicted = model.predict(state)
                claims = predicted >= 0
                trial.claimed = int(np.count_nonzero(claims & moved))
                rival.claimed += trial.claimed
                if np.count_nonzero(claims & (predicted != step.grid)):
                    trial.causes.append(FRAME_DIFFERS)
                    trial.predicted = np.clip(predicted.astype(int), -1, 99).astype(np.int8)
                if model.observe:
                    state = model.observe(state, step.frames)
            rival.state = state
        except BaseException as error:
            self._break(rival, error)
            trial.causes.append(RAISED)
        return trial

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
                rival.state = rival.model.ground(grid.copy(), level)
            except BaseException as error:
                self._break(rival, error)
        self._report_new_error()

    def _open_level(self, level: int) -> None:
        """Level unknowns are fitted anew, under each combination of the others that survives."""
        if fitted := _candidates([rival.per_level for rival in self.survivors]):
            self._earlier_levels[self._level] = fitted
        families = {id(family[0].overall): family for family in self._families}
        reopened = []
        for name, rivals in groupby(self.survivors, lambda rival: id(rival.overall)):
            first = next(rivals)
            claimed, earlier = first.claimed, first.earlier_levels | {self._level: first.per_level}
            for rival in families[name]:
                rival.claimed, rival.earlier_levels = claimed, earlier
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


def thread(
    program: Program, rival: Rival, history: Sequence[DecodedStep]
) -> Iterator[tuple[WorldModel, State]]:
    """A rival's state after each step, on fresh instances. It is None where there is none."""
    models: dict[int, WorldModel] = {}
    state, known, before = None, False, None
    for step in history:
        if step.level not in models:
            own = rival.earlier_levels.get(step.level, rival.per_level)
            models[step.level] = program.instance(rival.overall | own)
        level_up = before is not None and step.level > before.level
        known &= step.grid is not None
        if known and before and step.action.id != RESET_ID:
            state, known = _follow(models[before.level], state, step, level_up)
        if step.grid is not None and (before is None or level_up or step.action.id == RESET_ID):
            try:
                state, known = models[step.level].ground(step.grid.copy(), step.level), True
            except Exception:
                known = False
        yield models[step.level], state if known else None
        before = step


def _follow(
    model: WorldModel, state: State, step: DecodedStep, level_up: bool
) -> tuple[State, bool]:
    try:
        state = model.step(state, step.action)
        # Asked for their branches' sake: see worldmodel.search.untested.
        model.is_goal(state)
        model.is_dead(state)
        if model.observe and not level_up and not step.dead:
            state = model.observe(state, step.frames)
    except Exception:
        # The backtest has reported it.
        return None, False
    return state, True


def _disagreement(function: str, subject: str, happened: bool, outcome: str) -> str:
    return f"{subject} {'' if happened else 'not '}{outcome}, but {function} was {not happened}"


def _shared_prediction(trials: list[_Trial], step: DecodedStep) -> NDArray[Any] | None:
    """What the rivals agree on, or the first one's grid where they are wrong in different cells."""
    grids = [trial.predicted for trial in trials if trial.predicted is not None]
    if len(grids) < len(trials) or len(grids) == 1:
        return trials[0].predicted
    shared = np.where((np.array(grids) == grids[0]).all(axis=0), grids[0], -1).astype(np.int8)
    return shared if ((shared >= 0) & (shared != step.grid)).any() else grids[0]


def _candidates(combinations: list[Values]) -> dict[str, list[str]]:
    return {
        name: list(dict.fromkeys(repr(values[name])[:120] for values in combinations))
        for name in combinations[0]
    }
