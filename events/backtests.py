"""The results of holding a world model to the history, or to one live step."""

from typing import Annotated, Literal

from pydantic import Field

from events.values import ActionField, CodeError, Value
from events.worlds import LONGEST_SIDE

EXPECTATION_FAILED = "the commit's expectation failed"
# Why a step tested nothing. `first_frame` stands in for an opening frame that the history lacks,
# and `no_state` lasts from a lost frame or a win until the next level or RESET.
SkipReason = Literal["reset", "frame_lost", "no_state", "first_frame"]


class Mismatch(Value):
    """How one step differed from its prediction. `predicted` is an encoded grid; -1 is no claim."""

    step: int
    causes: tuple[str, ...]
    predicted: bytes = b""


class TwoOutcomes(Value):
    """On both `steps` the action was played on the same frame, and the outcomes differed.

    Either the world is random, or it has state that no frame shows.
    """

    steps: tuple[int, int]
    action: ActionField


_Size = Annotated[int, Field(ge=1, le=32)]
_Offset = Annotated[int, Field(ge=0, lt=32)]


class Backtest(Value):
    """How a world model fared on the whole history.

    `claimed` is a share of the changed cells, and so is `by_timers`, which it need not claim. On
    the `unclaimed_steps` cells changed, and it predicted none of them. `tiles` is what a world
    model on the board says of its tiles, and None for any other.

    Two kinds of step are not among the `checked`: `unknown_steps`, which it did not predict, and
    `mended_steps`, which the learned rules missed and have since learned from. Of the `exact` ones,
    `by_chance` were among several outcomes, and `by_learned` were foretold by the learned rules
    from earlier steps alone.
    """

    loaded: bool = True
    certified: bool = False
    checked: int = 0
    exact: int = 0
    skipped: dict[SkipReason, int] = {}
    claimed: float = 0.0
    by_timers: float = 0.0
    unclaimed_steps: tuple[int, ...] = ()
    unknown_steps: tuple[int, ...] = ()
    mended_steps: tuple[int, ...] = ()
    by_chance: int = 0
    by_learned: int = 0
    two_outcomes: tuple[TwoOutcomes, ...] = ()
    wrong: tuple[int, ...] = ()
    mismatches: tuple[Mismatch, ...] = ()
    new_looks: tuple[str, ...] = ()
    errors: tuple[CodeError, ...] = ()
    survivors: int = 0
    unknowns: dict[str, tuple[str, ...]] = {}
    earlier_levels: dict[int, dict[str, tuple[str, ...]]] = {}
    has_goal: bool = False
    tiles: tuple[()] | tuple[_Size] | tuple[_Size, _Offset, _Offset] | None = None
    output: str = ""
    seconds: float = 0.0

    @property
    def untested(self) -> bool:
        return self.loaded and not self.checked

    @property
    def mostly_unknown(self) -> bool:
        """A world model that predicts fewer than half of the steps is not certified."""
        return self.checked < len(self.unknown_steps) + len(self.mended_steps)


class Check(Value):
    """What the Verifier found on one live step.

    `claimed` counts the changed cells that were predicted, and `unclaimed` lists the first of the
    others as width × y + x. `share` is the claimed share of the whole history. `untested` says that
    no step so far has tested the world model.

    `unknown` says why the world model did not predict the step. With `mended`, the mismatch was the
    learned rules', and is not held against the world model that handed them the step.
    """

    checked: bool = False
    skipped: SkipReason | None = None
    unknown: str = ""
    by_chance: bool = False
    by_learned: bool = False
    mended: bool = False
    two_outcomes: TwoOutcomes | None = None
    loaded: bool = True
    certified: bool = False
    untested: bool = False
    mismatch: Mismatch | None = None
    error: CodeError | None = None
    claimed: int = 0
    unclaimed: tuple[Annotated[int, Field(ge=0, lt=LONGEST_SIDE**2)], ...] = ()
    share: float = 0.0
    new_looks: tuple[str, ...] = ()
    survivors: int = 0
    pruned: dict[str, tuple[str, ...]] = {}
    plan_holds: bool = True
    warm: bool = False
