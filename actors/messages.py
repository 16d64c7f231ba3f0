"""Every message that an actor takes. `Message[X]` is answered with an X."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

from pydantic import SecretStr

from actors.actor import Address, Message
from arc_agent.gate import Terms
from arc_agent.inbox import ExternalAnswer
from arc_agent.permits import Reservation, Shortfall
from arc_agent.players.protocol import Player
from arc_agent.progress import Progress
from arc_agent.readings import BoardView, RulesView, StepReadings
from arc_common.user_code import UserCodeFailed
from arc_games.arc.service.gateway import ServiceRequest
from arc_games.arc.service.http import HttpResponse
from arc_games.catalogue import GameSource
from arc_games.local import GameHistory
from configs.schema import Config
from events.actions import Action
from events.backtests import Backtest
from events.log import Row, StaleWriter
from events.searches import PlanForecast, Search
from events.types import (
    ActionRefused,
    ActionRequested,
    CardIdle,
    CardOpened,
    EpisodeEnded,
    FrameObserved,
    Record,
    StepJudged,
)
from events.values import Call
from worldmodel.board import Cell
from worldmodel.host.history import HistoryUpdate
from worldmodel.host.requests import PreviewRequest, SearchRequest
from worldmodel.host.results import Printout


@dataclass(frozen=True)
class CacheMiss:
    """An answer: the actor does not have this episode, so the sender must supply all of it."""


class AtMostOnce[Answer](Message[Answer]):
    """A message that is not sent again when its actor dies. The sender decides what follows."""

    @property
    def repeatable(self) -> bool:
        return False


@dataclass(frozen=True)
class AboutHistory[Answer](Message[Answer | CacheMiss]):
    """A question to a Verifier or a Planner, with the history that it has not been sent yet."""

    update: HistoryUpdate


# To any actor.


@dataclass(frozen=True)
class Release(AtMostOnce[None]):
    """Drop all that is held for an episode."""

    stream: str


@dataclass(frozen=True)
class Close(Message[None]):
    """The run is over, so close files and child processes."""


# To the Recorder.


@dataclass(frozen=True)
class Append(Message[list[list[int] | StaleWriter]]):
    """Store each group of rows whole or not at all. Their positions come back once on disk."""

    groups: list[list[Row]]


@dataclass(frozen=True)
class ReadStream(Message[list[Record]]):
    stream: str


@dataclass(frozen=True)
class RequestCallPermit(Message[Shortfall | None]):
    """Wait until the run may make one more model call. None means that it may."""

    stream: str
    version: int
    reservation: Reservation


@dataclass(frozen=True)
class IsOutOfMoney(Message[bool]):
    pass


@dataclass(frozen=True)
class KeepCookies(Message[None]):
    """Store the ARC service's cookies beside the log. With none, the file is removed."""

    cookies: dict[str, str] = field(repr=False)


@dataclass(frozen=True)
class ReadCookies(Message[dict[str, str]]):
    pass


# To an Environment.


@dataclass(frozen=True)
class Played:
    """`output` is what the game printed meanwhile."""

    outcome: FrameObserved | ActionRefused | CacheMiss | UserCodeFailed
    output: str


@dataclass(frozen=True)
class PlayAction(Message[Played]):
    """Play one action of a local game. Asking again for the same step plays nothing.

    `seconds` and `memory_mb` are the game's limits for one action.
    """

    stream: str
    request: ActionRequested
    history: GameHistory | None
    seconds: float
    memory_mb: int | None


@dataclass(frozen=True)
class ServiceAccess:
    """All that an Environment needs to be the run's gateway to the ARC service."""

    config: Config
    key: SecretStr
    recorder: Address


@dataclass(frozen=True)
class OpenCard(Message[CardOpened]):
    access: ServiceAccess

    @property
    def repeatable(self) -> bool:
        return self.access.config.mode != "competition"


@dataclass(frozen=True)
class RefreshCard(Message[CardIdle]):
    """The card has been `idle` for so many seconds. `game_id` may get an empty play."""

    access: ServiceAccess
    game_id: str
    idle: float


@dataclass(frozen=True)
class CloseCard(Message[str | None]):
    """The answer is the reason why the card is still open, if it is."""

    access: ServiceAccess


@dataclass(frozen=True)
class WaitForTurn(Message[None]):
    access: ServiceAccess


@dataclass(frozen=True)
class PauseRequests(Message[None]):
    access: ServiceAccess
    seconds: float


@dataclass(frozen=True)
class SendRequest(AtMostOnce[HttpResponse]):
    access: ServiceAccess
    request: ServiceRequest


@dataclass(frozen=True)
class RecallResponse(Message[HttpResponse | None]):
    access: ServiceAccess
    stream: str
    step: int


# To a Verifier.


@dataclass(frozen=True)
class JudgeStep(AboutHistory[StepJudged]):
    """Give the whole verdict on the last step."""

    terms: Terms


@dataclass(frozen=True)
class ReadSteps(AboutHistory[StepReadings]):
    numbers: Sequence[int]


@dataclass(frozen=True)
class ReadBoard(AboutHistory[BoardView]):
    step: int
    since: int
    whole: bool


@dataclass(frozen=True)
class FindClicks(AboutHistory[dict[Cell, Action]]):
    cells: Sequence[Cell]


@dataclass(frozen=True)
class ReadRules(AboutHistory[RulesView]):
    with_draft: bool


@dataclass(frozen=True)
class ForecastPlan(AboutHistory[PlanForecast | None]):
    """Play a plan by the learned rules. That needs no sandbox."""

    plan: Sequence[Action]


@dataclass(frozen=True)
class RunBacktest(AboutHistory[Backtest]):
    pass


@dataclass(frozen=True)
class PreviewPlan(AboutHistory[Search]):
    """It goes to the Verifier, so that a commit never waits for other games' searches."""

    request: PreviewRequest


@dataclass(frozen=True)
class RunScript(AboutHistory[Printout]):
    code: str
    world_model: bool = True
    first_plan: int = 1
    seconds_left: float = inf


@dataclass(frozen=True)
class ShowState(AboutHistory[Printout]):
    step: int


# To a Planner.


@dataclass(frozen=True)
class RunSearch(AboutHistory[Search]):
    request: SearchRequest


# To a Deliberator.


@dataclass(frozen=True)
class Peers:
    """The actors that one episode's Deliberator talks to."""

    recorder: Address
    environment: Address
    verifier: Address
    planner: Address


@dataclass(frozen=True)
class OnService:
    """The game is played on the ARC service, on this scorecard."""

    access: ServiceAccess
    card_id: str


@dataclass(frozen=True)
class EpisodeOutcome:
    """`progress` is what the driver has not yet read of this episode, up to its ending."""

    ending: EpisodeEnded
    progress: list[Progress]


@dataclass(frozen=True)
class StopEpisode(AtMostOnce[None]):
    stream: str


@dataclass(frozen=True)
class SwapPlayer(AtMostOnce[CacheMiss | None]):
    """Have this player take the episode over at its next deliberation. It is logged on return."""

    stream: str
    name: str
    player: Player


@dataclass(frozen=True)
class PlayEpisode(AtMostOnce[EpisodeOutcome]):
    """Play an episode from wherever its stream has got to, and answer when it has ended.

    `players` holds, by name, everyone who may come to play it. `instructions` are the stops that
    the user has asked for, which an earlier Deliberator may not have carried out. `ends_at` is the
    run's deadline, in seconds since 1970.
    """

    stream: str
    run_id: str
    config: Config
    game: GameSource | OnService
    players: Mapping[str, Player]
    peers: Peers
    instructions: tuple[StopEpisode, ...] = ()
    ends_at: float | None = None


@dataclass(frozen=True)
class CallTool(AtMostOnce[ExternalAnswer | CacheMiss]):
    """A call from outside the run or, without `call`, a request for the opening page.

    A `repeated` call was lost with an earlier Deliberator. It is answered if the log has it, and
    is never run anew, since the game may have moved on.
    """

    stream: str
    id: str
    call: Call | None
    repeated: bool = False


@dataclass(frozen=True)
class WithdrawCall(AtMostOnce[None]):
    """The caller has hung up."""

    stream: str
    id: str


@dataclass(frozen=True)
class ReadProgress(Message[list[Progress]]):
    """Wait until some episode has moved on, and return what has happened since the last read."""


@dataclass(frozen=True)
class StopEpisodes(Message[None]):
    """End every episode as stopped, and those that are assigned later as well."""
