"""A game on the ARC service. An action that may have arrived is never sent again blindly."""

import asyncio
from typing import Any

from pydantic import ValidationError

from arc_common.errors import Fault
from arc_games.arc.service.client import ServiceClient
from arc_games.arc.service.gateway import Gateway, ServiceRequest
from arc_games.arc.service.http import HttpResponse
from configs.schema import Config
from events.actions import RESET_ID
from events.endings import Cause
from events.episode import Episode
from events.journal import Journal
from events.service_card import CardPlay, ServiceCard
from events.types import (
    ActionRefused,
    ActionRequested,
    ActionResent,
    EpisodeEnded,
    FrameLost,
    FrameObserved,
    Step,
)
from events.values import GameState

_MOST_GAPS_IN_A_ROW = 3
# The waits before them double, and come to two minutes at the default `retry_seconds`.
_READINGS_BEFORE_RESENDING = 6


class PlayLost(Fault):
    """The service takes no actions in this play, now or for good. The last one was not played."""

    cause: Cause = "service_failed"


class ServiceUnavailable(PlayLost):
    """The play can go on once the service is back."""

    cause = "service_unavailable"


class RemoteGame:
    def __init__(
        self, gateway: Gateway, config: Config, card_id: str, journal: Journal[Episode]
    ) -> None:
        self._gateway, self._config, self._card_id = gateway, config, card_id
        self._journal, self._episode = journal, journal.state
        self._commands = ServiceClient(gateway, config.limits, journal)
        self._questions = ServiceClient(gateway, config.limits, journal)
        # A request that is in the log already may have been sent by a process that then died.
        self._in_doubt = self._episode.request is not None
        self._gaps_in_a_row = 0

    async def play(self, request: ActionRequested) -> None:
        """A remote frame cannot be had again, so even Ctrl-C waits a little for it."""
        playing = asyncio.create_task(self._play(request))
        try:
            await asyncio.shield(playing)
        except asyncio.CancelledError:
            try:
                if self._may_have_arrived:
                    await asyncio.wait([playing], timeout=self._config.service.timeout_seconds)
            finally:
                playing.cancel()
                await asyncio.wait([playing])
            if self._episode.request and not self._may_have_arrived:
                # Without this event, a resume would have to doubt whether the action was played.
                self._journal.add(ActionRefused(reason="the run was stopped", postponed=True))
            raise

    @property
    def _may_have_arrived(self) -> bool:
        return self._in_doubt or self._commands.may_have_arrived

    async def _play(self, request: ActionRequested) -> None:
        try:
            outcome = await self._recalled(request) or await (
                self._act(request) if request.step else self._open(request)
            )
        except PlayLost as loss:
            refusal = ActionRefused(reason=str(loss), postponed=True)
            self._journal.add(refusal, EpisodeEnded.because(loss.cause, str(loss)))
            return
        self._commands.may_have_arrived = self._in_doubt = False
        self._gaps_in_a_row = self._gaps_in_a_row + 1 if isinstance(outcome, FrameLost) else 0
        await self._journal.record(outcome)

    async def _recalled(self, request: ActionRequested) -> FrameObserved | None:
        """The gateway may have outlived the process that sent the action, and have its frame."""
        if not self._in_doubt:
            return None
        response = await self._gateway.recall(self._episode.stream, request.step)
        return self._observed(request, response) if response else None

    async def _open(self, request: ActionRequested) -> FrameObserved:
        """The opening RESET is free, so it can be repeated."""
        response = await self._command(request)
        if observed := self._observed(request, response):
            return observed
        raise (ServiceUnavailable if response.transient else PlayLost)(
            f"the service did not start the game on scorecard {self._card_id}: {response.failure}"
        )

    async def _act(self, request: ActionRequested) -> Step | ActionRefused:
        if self._gaps_in_a_row:
            await self._await_recovery()
        if self._in_doubt and (lost := await self._settle(request)):
            return lost
        for _ in range(self._config.limits.max_retries + 1):
            await self._require_no_late_arrival()
            response = await self._command(request)
            if observed := self._observed(request, response):
                return observed
            if response.had_no_effect:
                return self._refusal(response)
            if lost := await self._settle(request):
                return lost
        raise ServiceUnavailable(
            f"the service keeps failing on step {request.step}: {response.failure}"
        )

    async def _require_no_late_arrival(self) -> None:
        """A request that was given up on can still arrive, and only the card would show it."""
        episode = self._episode
        if not episode.resent_steps:
            return
        response, play = await self._read_card()
        if play and play.actions > episode.steps:
            steps = " or ".join(map(str, sorted(set(episode.resent_steps))))
            raise PlayLost(
                f"the scorecard counts {play.actions} actions and our log {episode.steps}: the "
                f"request for step {steps} arrived after it had been given up on"
            )
        # If the card is gone, the action's own refusal will say so.
        if not play and not response.not_found:
            raise ServiceUnavailable(f"the scorecard cannot be read: {response.failure}")

    async def _await_recovery(self) -> None:
        """In an outage every action would be spent unseen, so something harmless goes first."""
        if self._gaps_in_a_row >= _MOST_GAPS_IN_A_ROW:
            raise ServiceUnavailable(
                f"the service gave no frame for {self._gaps_in_a_row} actions in a row"
            )
        response = await self._questions.send(ServiceRequest("/api/games"))
        if response.transient and not response.ok:
            raise ServiceUnavailable(f"the service takes no actions: {response.failure}")

    @property
    def _guid(self) -> str | None:
        opening = self._episode.timeline[0]
        return opening.guid if isinstance(opening, FrameObserved) else None

    async def _command(self, request: ActionRequested) -> HttpResponse:
        action, body = request.action, dict[str, Any](game_id=self._episode.game.game_id)
        name = "RESET" if action.id == RESET_ID else f"ACTION{action.id}"
        if action.id == RESET_ID:
            body["card_id"] = self._card_id
        if request.step:
            body["guid"] = self._guid
        if action.x is not None:
            body |= {"x": action.x, "y": action.y}
        step = self._episode.stream, request.step
        command = ServiceRequest(f"/api/cmd/{name}", body, request.step == 0, step)
        return await self._commands.send(command)

    def _observed(self, request: ActionRequested, response: HttpResponse) -> FrameObserved | None:
        try:
            observed = FrameObserved(
                step=request.step,
                action=request.action,
                level=response.data["levels_completed"],
                state=response.data["state"],
                legal=response.data["available_actions"],
                win_levels=response.data["win_levels"],
                frames=response.data["frame"],
                guid=None if request.step else response.data["guid"],
            )
        except (TypeError, KeyError, ValidationError):
            return None
        # A RESET names the card, so a service that has lost our play starts another.
        replaced = request.step and (response.data.get("guid") or self._guid) != self._guid
        if replaced or observed.level < self._episode.level:
            raise PlayLost("the service began the game anew, so this play is over")
        return observed

    def _refusal(self, response: HttpResponse) -> ActionRefused:
        if "GAME_NOT_STARTED" in response.text:
            return ActionRefused(reason="the service reports that the game is over", game_over=True)
        card = self._card_id
        if response.not_found:
            raise PlayLost(f"the service has closed scorecard {card}: {response.failure}")
        if response.foreign_key:
            raise PlayLost(f"scorecard {card} belongs to another ARC_API_KEY")
        if response.status not in (400, 422):
            raise ServiceUnavailable(f"the service takes no actions: {response.failure}")
        return ActionRefused(reason=f"the service refused it: {response.failure}")

    async def _settle(self, request: ActionRequested) -> FrameLost | None:
        """Find out what became of an unanswered action. None means that it was not played."""
        now, before = self._episode.now, request.step - 1 - self._unknown_actions
        play = await self._play_on_card(before)
        if play and play.actions == before:
            await self._journal.record(ActionResent(step=request.step))
            self._commands.may_have_arrived = self._in_doubt = False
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

    async def _play_on_card(self, actions_before: int) -> CardPlay | None:
        """Watch the card for as long as a request that is still on its way can take to arrive."""
        if self._config.mode == "competition":
            return None
        for reading in range(_READINGS_BEFORE_RESENDING):
            await asyncio.sleep(self._config.limits.retry_seconds * 2**reading)
            _, play = await self._read_card()
            if not play or play.actions != actions_before:
                break
        return play

    async def _read_card(self) -> tuple[HttpResponse, CardPlay | None]:
        response = await self._questions.send(ServiceRequest(f"/api/scorecard/{self._card_id}"))
        card = ServiceCard.read(response.data)
        return response, card.play(self._episode.game.game_id, self._guid) if card else None
