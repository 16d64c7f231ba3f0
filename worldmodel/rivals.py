"""The versions of a world model that its unknowns allow, and the states that they pass through."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from events.actions import RESET_ID
from worldmodel.board import BoardReader
from worldmodel.board.bars.deferred import DeferredBars
from worldmodel.board.drawing import Learned
from worldmodel.contract import DecodedStep, Judgement, State, WorldModel
from worldmodel.faults import Json
from worldmodel.loading import Program
from worldmodel.unknowns import Values


@dataclass
class Rival:
    """One combination of the unknowns, with the state that it threads."""

    model: WorldModel
    overall: Values
    per_level: Values
    learned: Learned = field(default_factory=dict)
    state: State = None
    # The state at the level's start, or after the last RESET.
    first_state: State = None
    error: Json | None = None
    claimed: int = 0
    earlier_levels: dict[int, Values] = field(default_factory=dict)

    @property
    def values(self) -> Values:
        return self.overall | self.per_level


def thread(
    program: Program, rival: Rival, history: Sequence[DecodedStep]
) -> Iterator[tuple[WorldModel, State]]:
    """A rival's state after each step, on fresh instances. It is None where there is none."""
    models: dict[int, WorldModel] = {}
    reader, learned = program.reader(), Learned()
    state, known, before, watcher = None, False, None, reader or DeferredBars()
    for step in history:
        watcher.see(step)
        if step.level not in models:
            own = rival.earlier_levels.get(step.level, rival.per_level)
            models[step.level] = program.instance(rival.overall | own, reader, learned)
        level_up = before is not None and step.level > before.level
        known &= step.grid is not None
        if known and before and step.action.id != RESET_ID:
            state, known = _follow(models[before.level], state, step, level_up, watcher)
        if step.grid is not None and (before is None or level_up or step.action.id == RESET_ID):
            try:
                state, known = models[step.level].ground(step.grid.copy(), step.level), True
            except Exception:
                known = False
        yield models[step.level], state if known else None
        before = step


def _follow(
    model: WorldModel,
    state: State,
    step: DecodedStep,
    level_up: bool,
    watcher: BoardReader | DeferredBars,
) -> tuple[State, bool]:
    try:
        state = model.step(state, step.action)
        # Asked for their branches' sake: see worldmodel.search.untested.
        model.is_goal(state)
        dead = model.is_dead(state)
        if not level_up and not step.dead:
            if _restarts(model, state, step, dead, watcher):
                state = model.ground(step.frames[-1], step.level)
            elif model.observe:
                state = model.observe(state, step.frames)
    except Exception:
        # The backtest has reported it.
        return None, False
    return state, True


def _restarts(
    model: WorldModel,
    state: State,
    step: DecodedStep,
    dead: bool,
    watcher: BoardReader | DeferredBars,
) -> bool:
    """Whether a backtest reads the state anew here, because a life was lost."""
    if isinstance(watcher, DeferredBars):
        return dead and watcher.now().life_lost
    if dead and watcher.bars.life_lost:
        return True
    # Judging teaches the looks, so it is done on every step.
    found = model.judge(state)
    if not watcher.bars.life_lost:
        return False
    found = found or Judgement(model.predict(state))
    return bool(found.wrong) or found.differs_from(step.grid)


def candidates(combinations: list[Values]) -> dict[str, list[str]]:
    """The values that each unknown takes in these combinations, as text."""
    return {
        name: list(dict.fromkeys(repr(values[name])[:120] for values in combinations))
        for name in combinations[0]
    }
