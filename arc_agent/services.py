"""What an episode needs from outside itself. In a real run, the other actors provide these."""

from collections.abc import Sequence
from typing import Protocol

from arc_agent.allowance import Meter
from arc_agent.gate import Terms
from arc_agent.permits import Reservation, Shortfall
from arc_agent.readings import BoardView, RulesView, StepReadings
from events.actions import Action
from events.backtests import Backtest
from events.episode import Episode
from events.searches import PlanForecast, Search
from events.types import ActionRequested, StepJudged
from worldmodel.board import Cell
from worldmodel.host.requests import PreviewRequest, SearchRequest
from worldmodel.host.results import Printout


class GameConnection(Protocol):
    async def play(self, request: ActionRequested) -> None:
        """Send an action to the game, and add its outcome to the episode's journal."""


class Sandboxes(Protocol):
    """Reads the episode's boards, and runs the player's code against its history as it stands.

    A `draft` is the episode as it will be once the present call's events have been recorded.
    Once the `meter` has run out, a script or a backtest raises ToolError, and a search returns an
    error, since one that nobody asked for must not fail the call that it belongs to.
    """

    meter: Meter

    async def judge(self, terms: Terms) -> StepJudged:
        """Give the whole verdict on the latest step."""

    async def read_steps(self, numbers: Sequence[int]) -> StepReadings: ...

    async def read_board(
        self, step: int, since: int = 0, whole: bool = False, draft: Episode | None = None
    ) -> BoardView:
        """Letters are new or changed from the step `since` on. `whole` pictures every letter."""

    async def find_clicks(self, cells: Sequence[Cell]) -> dict[Cell, Action]:
        """Return a click on each of these cells that the present board has."""

    async def read_rules(self, with_draft: bool = False) -> RulesView: ...

    async def forecast(self, plan: Sequence[Action]) -> PlanForecast | None:
        """Play a plan by the learned rules. There is no forecast where there is no board."""

    async def backtest(self, draft: Episode | None = None) -> Backtest: ...

    async def preview(self, request: PreviewRequest, draft: Episode | None = None) -> Search: ...

    async def run_python(
        self, code: str, first_plan: int = 1, draft: Episode | None = None
    ) -> Printout:
        """`first_plan` is the number in the id of the first plan that the script stores."""

    async def peek(self, step: int) -> Printout:
        """Return the world model's state and its prediction at a step."""

    async def search(self, request: SearchRequest, draft: Episode | None = None) -> Search:
        """A second search may run beside the first, and does not wait for it."""

    async def stop_search(self, spare_first: bool = False) -> None:
        """End the episode's running searches, which then return errors."""


class CallPermits(Protocol):
    async def request(
        self, stream: str, version: int, reservation: Reservation
    ) -> Shortfall | None:
        """Wait until the run has room for one more model call. None means that it may start.

        The permit lasts until the call's outcome is stored in the stream after `version`.
        """
