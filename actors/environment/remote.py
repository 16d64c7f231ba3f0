"""A game on the ARC service. An action that may have arrived is never sent again blindly."""

import asyncio
from typing import Any

from pydantic import ValidationError

from actors.environment.host import EnvironmentHost
from actors.environment.service import Errand, Service
from actors.recorder.journal import Journal
from arc_common.errors import Fault
from arc_games.service.http import HttpResponse
from events.actions import RESET_ID
from events.service_card import CardPlay, ServiceCard
from events.types import ActionRefused, ActionRequested, FrameLost, FrameObserved, Step
from events.values import GameState

_MOST_GAPS_IN_A_ROW = 3


class PlayLost(Fault):
    """The service takes no actions in this play, now or for good. The last one is not in it."""


class RemotePlay:
    def __init__(self, service: Service, host: EnvironmentHost, journal: Journal) -> None:
        self._service, self._host, self._journal = service, host, journal
        self._episode = journal.episode
        # A request that the log held before this driver started may have been sent.
        self._in_doubt = self._episode.request is not None
        self._errand: Errand | None = None
        self._gaps_in_a_row = 0

    @property
    def may_have_arrived(self) -> bool:
        """Of the action that is being played."""
        return self._in_doubt or (self._errand is not None and self._errand.may_have_arrived)

    async def play(self, request: ActionRequested) -> Step | ActionRefused:
        try:
            outcome = await (self._act(request) if request.step else self._open(request))
        except asyncio.CancelledError:
            if not self.may_have_arrived:
                # Said now, or a resume would have to doubt it.
                self._journal.add(ActionRefused(reason="the run was stopped", postponed=True))
            raise
        self._errand, self._in_doubt = None, False
        self._gaps_in_a_row = self._gaps_in_a_row + 1 if isinstance(outcome, FrameLost) else 0
        return outcome

    async def _open(self, request: ActionRequested) -> FrameObserved:
        """The opening RESET is free, so it can be repeated."""
        reply = await self._command(request, {"card_id": self._service.card_id})
        if observed := self._observed(request, reply):
            return observed
        raise PlayLost(
            f"the service did not start the game on scorecard {self._service.card_id}: "
            f"{reply.failure}"
        )

    async def _act(self, request: ActionRequested) -> Step | ActionRefused:
        if self._gaps_in_a_row:
            await self._await_recovery()
        if self._in_doubt and (lost := await self._settle(request)):
            return lost
        for _ in range(self._service.config.limits.max_retries + 1):
            reply = await self._command(request, {"guid": self._guid})
            if observed := self._observed(request, reply):
                return observed
            if reply.had_no_effect:
                return self._refusal(reply)
            if lost := await self._settle(request):
                return lost
        raise PlayLost(f"the service keeps failing on step {request.step}: {reply.failure}")

    async def _await_recovery(self) -> None:
        """In an outage every action would be spent unseen, so something harmless goes first."""
        if self._gaps_in_a_row >= _MOST_GAPS_IN_A_ROW:
            raise PlayLost(f"the service gave no frame for {self._gaps_in_a_row} actions in a row")
        reply = await self._insist(Errand("/api/games"))
        if reply.transient and not reply.ok:
            raise PlayLost(f"the service takes no actions: {reply.failure}")

    @property
    def _guid(self) -> str | None:
        opening = self._episode.timeline[0]
        return opening.guid if isinstance(opening, FrameObserved) else None

    async def _command(self, request: ActionRequested, address: dict[str, Any]) -> HttpResponse:
        # Only the opening RESET names the card: with it, an unknown guid would start a new play.
        action = request.action
        name = "RESET" if action.id == RESET_ID else f"ACTION{action.id}"
        position = {} if action.x is None else {"x": action.x, "y": action.y}
        body = {"game_id": self._episode.game.game_id, **address, **position}
        self._errand = Errand(f"/api/cmd/{name}", body, harmless=request.step == 0)
        return await self._insist(self._errand)

    async def _insist(self, errand: Errand) -> HttpResponse:
        return await self._service.insist(self._host, self._journal, errand)

    def _observed(self, request: ActionRequested, reply: HttpResponse) -> FrameObserved | None:
        try:
            observed = FrameObserved(
                step=request.step,
                action=request.action,
                level=reply.data["levels_completed"],
                state=reply.data["state"],
                legal=reply.data["available_actions"],
                win_levels=reply.data["win_levels"],
                frames=reply.data["frame"],
                guid=None if request.step else reply.data["guid"],
            )
        except (TypeError, KeyError, ValidationError):
            return None
        if observed.level < self._episode.level:
            raise PlayLost("the service began the game anew, so this play is over")
        return observed

    def _refusal(self, reply: HttpResponse) -> ActionRefused:
        if "GAME_NOT_STARTED" in reply.text:
            return ActionRefused(reason="the service reports that the game is over", game_over=True)
        card = self._service.card_id
        if reply.not_found:
            raise PlayLost(f"the service has closed scorecard {card}: {reply.failure}")
        if reply.foreign_key:
            raise PlayLost(f"scorecard {card} belongs to another ARC_API_KEY")
        if reply.status not in (400, 422):
            raise PlayLost(f"the service takes no actions: {reply.failure}")
        return ActionRefused(reason=f"the service refused it: {reply.failure}")

    async def _settle(self, request: ActionRequested) -> FrameLost | None:
        """What became of an action with no reply. None if it was certainly not played."""
        now, play = self._episode.now, await self._play_on_card()
        if play and play.actions == request.step - 1 - self._unknown_actions:
            self._errand, self._in_doubt = None, False
            return None
        return FrameLost(
            step=request.step,
            action=request.action,
            level=max(play.levels_completed, now.level) if play else now.level,
            state=self._state(play),
            legal=now.legal,
            win_levels=now.win_levels,
            outcome="applied" if play and play.actions == request.step else "unknown",
        )

    @property
    def _unknown_actions(self) -> int:
        timeline = self._episode.timeline
        return sum(type(step) is FrameLost and step.outcome == "unknown" for step in timeline)

    def _state(self, play: CardPlay | None) -> GameState:
        if play and play.state == "WIN":
            return "WIN"
        # A card goes on saying GAME_OVER after the RESET that follows, so only the first is news.
        died_before = self._unknown_actions or any(
            step.state == "GAME_OVER" for step in self._episode.timeline
        )
        died = play and play.state == "GAME_OVER" and not died_before
        return "GAME_OVER" if died else "NOT_FINISHED"

    async def _play_on_card(self) -> CardPlay | None:
        if self._service.config.mode == "competition":
            return None
        # Time for a request that is still on its way to land.
        await asyncio.sleep(self._service.config.limits.retry_seconds)
        reply = await self._insist(Errand(f"/api/scorecard/{self._service.card_id}"))
        card = ServiceCard.read(reply.data)
        return card.play(self._episode.game.game_id, self._guid) if card else None
