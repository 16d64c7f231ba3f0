"""What an episode needs from outside itself. In a real run, the other actors provide these."""

from typing import Protocol

from arc_agent.permits import Reservation, Shortfall
from events.actions import Action
from events.backtests import Backtest, Check
from events.searches import Search
from events.types import ActionRequested
from worldmodel.host.requests import SearchRequest
from worldmodel.host.results import Printout


class GameConnection(Protocol):
    async def play(self, request: ActionRequested) -> None:
        """Send an action to the game, and add its outcome to the episode's journal."""


class Sandboxes(Protocol):
    """Runs the player's code against the episode's history as it stands."""

    async def backtest(self, draft: str | None = None) -> Backtest:
        """`draft` is the source of the next revision, which is recorded with its backtest."""

    async def check(self, rest: tuple[Action, ...], goal: str | None) -> Check:
        """Judge the latest step. `rest` is what remains of a plan that must reach `goal`."""

    async def run_python(self, code: str, first_plan: int = 1) -> Printout:
        """`first_plan` is the number in the id of the first plan that the script stores."""

    async def peek(self, step: int) -> Printout:
        """Return the world model's state and its prediction at a step."""

    async def search(self, request: SearchRequest, draft: str | None = None) -> Search: ...

    async def stop_search(self) -> None:
        """End the episode's running search, which then returns an error."""


class CallPermits(Protocol):
    async def request(
        self, stream: str, version: int, reservation: Reservation
    ) -> Shortfall | None:
        """Wait until the run has room for one more model call. None means that it may start.

        The permit lasts until the call's outcome is stored in the stream after `version`.
        """
