"""An episode's connections to the other actors. Each turns method calls into messages."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

from actors import messages as m
from actors.actor import Address, Message
from arc_agent.allowance import NO_COMPUTING, Meter
from arc_agent.gate import Terms
from arc_agent.permits import Reservation, Shortfall
from arc_agent.readings import BoardView, RulesView, StepReadings
from arc_agent.tools.definition import ToolError
from arc_common.errors import ActorLost
from arc_common.processes.pool import ProcessFailed
from arc_common.user_code import UserCodeFailed
from arc_games.arc.service.gateway import ServiceRequest
from arc_games.arc.service.http import HttpResponse
from arc_games.catalogue import GameSource
from arc_games.local import GameHistory
from configs.schema import Limits
from events.actions import Action
from events.backtests import Backtest
from events.episode import Episode
from events.group_commit import GroupCommit
from events.journal import Journal, State
from events.log import LogUnwritable, Row, StaleWriter
from events.searches import PlanForecast, Search
from events.types import ActionRequested, Record, StepJudged
from events.values import CodeError
from worldmodel.board import Cell
from worldmodel.host.history import HistoryUpdate
from worldmodel.host.requests import PreviewRequest, SearchRequest
from worldmodel.host.results import Printout

# Added to a stream's name, this names the sandbox that searches while the first one is busy.
BESIDE = "/beside"


class RecorderClient:
    """All episodes of a process share one, so that a single message carries many appends."""

    def __init__(self, recorder: Address) -> None:
        self._recorder, self._appends = recorder, GroupCommit(self._write)

    async def read(self, stream: str) -> list[Record]:
        return await self._send(m.ReadStream(stream))

    def journal[Folded: State](
        self, stream: str, state: Folded, stored: list[Record]
    ) -> Journal[Folded]:
        return Journal(stream, state, self._appends.append, stored)

    async def request(
        self, stream: str, version: int, reservation: Reservation
    ) -> Shortfall | None:
        return await self._send(m.RequestCallPermit(stream, version, reservation))

    async def read_cookies(self) -> dict[str, str]:
        return await self._send(m.ReadCookies())

    async def keep_cookies(self, cookies: dict[str, str]) -> None:
        await self._send(m.KeepCookies(cookies))

    async def _write(self, groups: list[list[Row]]) -> list[list[int] | StaleWriter]:
        return await self._send(m.Append(groups))

    async def _send[Answer](self, message: Message[Answer]) -> Answer:
        try:
            return await self._recorder.send(message)
        except ActorLost as error:
            raise LogUnwritable(f"the log cannot be written: {error}") from None


@dataclass(frozen=True)
class LocalGameClient:
    environment: Address
    source: GameSource
    journal: Journal[Episode]
    limits: Limits
    show_output: Callable[[str], None]

    async def play(self, request: ActionRequested) -> None:
        episode, limits = self.journal.state, self.limits
        history = None if request.step else GameHistory(self.source, ())
        while True:
            played = await self.environment.send(
                m.PlayAction(
                    episode.stream, request, history, limits.game_step_seconds, limits.max_memory_mb
                )
            )
            self.show_output(played.output)
            match played.outcome:
                case m.CacheMiss():
                    history = GameHistory(self.source, tuple(episode.timeline))
                case ProcessFailed() as failure:
                    game = episode.game.game_id
                    raise failure.about(f"the game {game} failed at step {request.step}")
                case UserCodeFailed() as failure:
                    raise failure
                case outcome:
                    return self.journal.add(outcome)


@dataclass(frozen=True)
class GatewayClient:
    environment: Address
    access: m.ServiceAccess

    async def wait_for_turn(self) -> None:
        await self.environment.send(m.WaitForTurn(self.access))

    async def pause(self, seconds: float) -> None:
        await self.environment.send(m.PauseRequests(self.access, seconds))

    async def send(self, request: ServiceRequest) -> HttpResponse:
        try:
            return await self.environment.send(m.SendRequest(self.access, request))
        except ActorLost as error:
            return HttpResponse(text=str(error))

    async def recall(self, stream: str, step: int) -> HttpResponse | None:
        return await self.environment.send(m.RecallResponse(self.access, stream, step))


@dataclass
class _HistorySender:
    """Remembers how much of an episode one actor has, so that it is sent only the rest."""

    actor: Address
    suffix: str = ""
    steps: int = 0
    # The revision and the source that the actor's sandbox was last given.
    code: tuple[int, str | None] | None = None

    async def send[Answer](
        self,
        episode: Episode,
        message: Callable[[HistoryUpdate], m.AboutHistory[Answer]],
        runs_code: bool = True,
        loads: bool = False,
    ) -> Answer:
        """Unless the message `loads` it, a program that is set aside gives way to the rules."""
        learned_rules, source = episode.policy.gate == "learned", episode.source
        if episode.revision and (source is None or (episode.by_rules and not loads)):
            source = ""
        code = episode.revision, source
        while True:
            update = HistoryUpdate(
                episode.stream + self.suffix,
                episode.revision,
                source if runs_code and code != self.code else None,
                self.steps,
                tuple(episode.timeline[self.steps :]),
                episode.helpers if runs_code else "",
                episode.tiles,
                world=episode.game.world,
                learned_rules=learned_rules,
            )
            answer = await self.actor.send(message(update))
            if not isinstance(answer, m.CacheMiss):
                self.steps, self.code = len(episode.timeline), code if runs_code else self.code
                return answer
            self.steps, self.code = 0, None


class SandboxClient:
    def __init__(
        self, episode: Episode, verifier: Address, planner: Address, seconds: float | None = None
    ) -> None:
        """`seconds` is the limit on the episode's computing."""
        self._episode, self.meter = episode, Meter(episode, seconds)
        self._verifier, self._planner = _HistorySender(verifier), _HistorySender(planner)
        self._beside, self._searching = _HistorySender(planner, BESIDE), asyncio.Lock()

    async def judge(self, terms: Terms) -> StepJudged:
        message = partial(m.JudgeStep, terms=terms)
        runs_code = terms.by_model or bool(terms.rest)
        return await self._verifier.send(self._episode, message, runs_code)

    async def read_steps(self, numbers: Sequence[int]) -> StepReadings:
        message = partial(m.ReadSteps, numbers=numbers)
        return await self._verifier.send(self._episode, message, runs_code=False)

    async def read_board(
        self, step: int, since: int = 0, whole: bool = False, draft: Episode | None = None
    ) -> BoardView:
        message = partial(m.ReadBoard, step=step, since=since, whole=whole)
        return await self._verifier.send(draft or self._episode, message, runs_code=False)

    async def find_clicks(self, cells: Sequence[Cell]) -> dict[Cell, Action]:
        message = partial(m.FindClicks, cells=cells)
        return await self._verifier.send(self._episode, message, runs_code=False)

    async def read_rules(self, with_draft: bool = False) -> RulesView:
        message = partial(m.ReadRules, with_draft=with_draft)
        return await self._verifier.send(self._episode, message, runs_code=False)

    async def forecast(self, plan: Sequence[Action]) -> PlanForecast | None:
        message = partial(m.ForecastPlan, plan=plan)
        return await self._verifier.send(self._episode, message, runs_code=False)

    async def backtest(self, draft: Episode | None = None) -> Backtest:
        # A new model ends the search in the background, so it may use the seconds that this holds.
        _require(self.meter.left)
        if not self._episode.loaded:
            # The world model is loaded again, as it may only have timed out on a busy machine.
            self._verifier.code = self._planner.code = self._beside.code = None
        with self.meter.running():
            return await self._verifier.send(draft or self._episode, m.RunBacktest, loads=True)

    async def preview(self, request: PreviewRequest, draft: Episode | None = None) -> Search:
        episode, left = draft or self._episode, self.meter.free
        # To shorten a plan is to search. The rest of a preview is part of acting, and is free.
        if request.max_edges and left >= request.seconds:
            with self.meter.running():
                return await self._verifier.send(episode, partial(m.PreviewPlan, request=request))
        message = partial(m.PreviewPlan, request=replace(request, max_edges=None))
        return await self._verifier.send(episode, message)

    async def run_python(
        self, code: str, first_plan: int = 1, draft: Episode | None = None
    ) -> Printout:
        world_model, left = self._episode.policy.world_model, self.meter.free
        _require(left)
        with self.meter.running():
            return await self._verifier.send(
                draft or self._episode,
                lambda update: m.RunScript(update, code, world_model, first_plan, left),
            )

    async def peek(self, step: int) -> Printout:
        return await self._verifier.send(self._episode, partial(m.ShowState, step=step))

    async def search(self, request: SearchRequest, draft: Episode | None = None) -> Search:
        if not (left := self.meter.free):
            return Search(outcome="error", errors=(CodeError(message=NO_COMPUTING),))
        if self.meter.limit:
            # A script has one core, and a second of searching must not buy more.
            request = replace(request, seconds=min(request.seconds, left), workers=1)
        message, beside = partial(m.RunSearch, request=request), self._searching.locked()
        planner = self._beside if beside else self._planner
        async with nullcontext() if beside else self._searching:
            with self.meter.running(request.seconds):
                result = await planner.send(draft or self._episode, message)
        if result.outcome == "error":
            # The next search loads the world model again, in case it only timed out.
            planner.code = None
        return result

    async def stop_search(self, spare_first: bool = False) -> None:
        for planner in [self._beside] if spare_first else [self._planner, self._beside]:
            await planner.actor.send(m.Release(self._episode.stream + planner.suffix))


def _require(seconds: float) -> None:
    if not seconds:
        raise ToolError(NO_COMPUTING)
