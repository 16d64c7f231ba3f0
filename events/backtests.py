"""The results of holding a world model to the history, or to one live step."""

from typing import Annotated

from pydantic import Field

from events.values import CodeError, Value

EXPECTATION_FAILED = "the commit's expectation failed"


class Mismatch(Value):
    """How one step differed from its prediction. `predicted` is an encoded grid; -1 is no claim."""

    step: int
    causes: tuple[str, ...]
    predicted: bytes = b""


_Size = Annotated[int, Field(ge=1, le=32)]
_Offset = Annotated[int, Field(ge=0, lt=32)]


class Backtest(Value):
    """`tiles` is what a world model on the board says of its tiles, and None for any other."""

    loaded: bool = True
    certified: bool = False
    checked: int = 0
    exact: int = 0
    claimed: float = 0.0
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


class Check(Value):
    """What the Verifier found on one live step.

    `claimed` counts the changed cells that were predicted, and `unclaimed` lists the first of the
    others as 64 y + x. `share` is the claimed share of the whole history.
    """

    checked: bool = False
    loaded: bool = True
    certified: bool = False
    mismatch: Mismatch | None = None
    error: CodeError | None = None
    claimed: int = 0
    unclaimed: tuple[Annotated[int, Field(ge=0, lt=64 * 64)], ...] = ()
    share: float = 0.0
    new_looks: tuple[str, ...] = ()
    survivors: int = 0
    pruned: dict[str, tuple[str, ...]] = {}
    plan_holds: bool = True
    warm: bool = False
