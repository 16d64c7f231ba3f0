"""The results of holding a world model to the history, or to one live step."""

from events.values import CodeError, Value


class Mismatch(Value):
    """How one step differed from its prediction. `predicted` is an encoded grid; -1 is no claim."""

    step: int
    causes: tuple[str, ...]
    predicted: bytes = b""


class Backtest(Value):
    loaded: bool = True
    certified: bool = False
    checked: int = 0
    exact: int = 0
    claimed: float = 0.0
    wrong: tuple[int, ...] = ()
    mismatches: tuple[Mismatch, ...] = ()
    errors: tuple[CodeError, ...] = ()
    survivors: int = 0
    unknowns: dict[str, tuple[str, ...]] = {}
    earlier_levels: dict[int, dict[str, tuple[str, ...]]] = {}
    output: str = ""
    seconds: float = 0.0


class Check(Value):
    """What the Verifier found on one live step."""

    checked: bool = False
    loaded: bool = True
    certified: bool = False
    mismatch: Mismatch | None = None
    error: CodeError | None = None
    claimed: int = 0
    pruned: dict[str, tuple[str, ...]] = {}
    plan_holds: bool = True
    warm: bool = False
