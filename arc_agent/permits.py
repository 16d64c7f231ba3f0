"""What a player asks for before it calls a model, and what it is told if the money is short."""

from typing import Literal, NamedTuple


class Reservation(NamedTuple):
    """The most that a call can cost, in dollars, and the limit on its game's cost.

    `price` is None for a player that cannot tell beforehand.
    """

    price: float | None = None
    game_limit: float | None = None


class Shortfall(NamedTuple):
    """The setting `cause` leaves `left` dollars, too few for a call that may cost `price`."""

    cause: Literal["max_cost", "max_cost_per_game"]
    left: float
    price: float

    @property
    def detail(self) -> str:
        whose = "run" if self.cause == "max_cost" else "game"
        if not self.left:
            return f"the {whose}'s cost limit was reached"
        return (
            f"the {whose}'s cost limit leaves ${self.left:,.2f}, and the next call could cost "
            f"${self.price:,.2f}"
        )
