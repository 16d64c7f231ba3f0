"""What a player asks for before it calls a model, and what it is told if it may not."""

from typing import Literal, NamedTuple


class Reservation(NamedTuple):
    """The most that a call can cost, in dollars, and the limit on its game's cost.

    `price` is None for a player that cannot tell beforehand. Under a deadline, `ends_at` is its
    time, the calls are shared by the `level` reached of `levels`, and a game that `can_yield` is
    told as soon as it will get no more.
    """

    price: float | None = None
    game_limit: float | None = None
    ends_at: float | None = None
    level: int = 0
    levels: int = 1
    can_yield: bool = False


class Shortfall(NamedTuple):
    """The setting `cause` leaves `left` dollars, too few for a call that may cost `price`.

    With the cause `deadline`, it is time that is short.
    """

    cause: Literal["max_cost", "max_cost_per_game", "deadline"]
    left: float = 0
    price: float = 0

    @property
    def detail(self) -> str:
        if self.cause == "deadline":
            return "the run's deadline leaves this game no more calls"
        whose = "run" if self.cause == "max_cost" else "game"
        if not self.left:
            return f"the {whose}'s cost limit was reached"
        return (
            f"the {whose}'s cost limit leaves ${self.left:,.2f}, and the next call could cost "
            f"${self.price:,.2f}"
        )


class NoMoreCalls(Exception):
    """The deadline leaves this game no calls, so a player that needs none is to take it over."""
