"""The life of an action: requested, durable, sent, observed, judged."""

import asyncio

import numpy as np

from actors.environment.host import EnvironmentHost, Rebuild
from actors.environment.remote import PlayLost, RemotePlay
from actors.episode.seat import Seat
from actors.messages import Lacks
from arc_agent.gate import Findings, stop_after
from arc_games.catalogue import GameSource
from events.actions import RESET, RESET_ID
from events.backtests import Check, Mismatch
from events.episode import Episode
from events.frames import encode_frames
from events.types import ActionRefused, ActionRequested, FrameLost, FrameObserved, Step, StepJudged
from events.values import Expectation

EXPECTATION_FAILED = "the commit's expectation failed"


class HostedPlay:
    """A local game in an Environment actor, which is sent the timeline if it has lost the game."""

    def __init__(self, host: EnvironmentHost, source: GameSource, episode: Episode) -> None:
        self._host, self._source, self._episode = host, source, episode

    async def play(self, request: ActionRequested) -> Step | ActionRefused:
        stream, rebuild = self._episode.stream, None
        while isinstance(outcome := await self._host.play(stream, request, rebuild), Lacks):
            rebuild = Rebuild(self._source, tuple(self._episode.timeline))
        return outcome


async def request(seat: Seat) -> None:
    episode, queue = seat.episode, seat.episode.queue
    action = queue.commit.actions[queue.used] if queue else RESET
    seat.journal.add(ActionRequested(step=len(episode.timeline), action=action))


async def send(seat: Seat) -> None:
    episode, requested = seat.episode, seat.episode.request
    assert requested
    if requested.step and (reason := episode.refusal_of(requested.action)):
        seat.journal.add(ActionRefused(reason=reason, game_over=episode.game_over))
        return
    await seat.journal.flush()
    if not isinstance(seat.game, RemotePlay):
        seat.journal.add(await seat.game.play(requested))
        return
    # A remote frame cannot be had again, so even Ctrl-C waits a little for it.
    sending = asyncio.create_task(_send_remotely(seat, requested))
    try:
        await asyncio.shield(sending)
    except asyncio.CancelledError:
        try:
            if seat.game.may_have_arrived:
                await asyncio.wait([sending], timeout=seat.config.service.timeout_seconds)
        finally:
            sending.cancel()
            await asyncio.wait([sending])
        raise


async def _send_remotely(seat: Seat, requested: ActionRequested) -> None:
    try:
        await seat.journal.record(await seat.game.play(requested))
    except PlayLost as loss:
        seat.journal.add(ActionRefused(reason=str(loss), postponed=True))
        seat.end("fault", str(loss))


async def judge(seat: Seat) -> None:
    episode, now, queue = seat.episode, seat.episode.now, seat.episode.queue
    check, policy = None, episode.policy
    if episode.loaded:
        rest = queue.rest if queue and queue.commit.searched and queue.running else ()
        check = await seat.instruments.check(rest, queue.commit.goal if queue else None)
    if queue and isinstance(now, FrameObserved):
        for expected in queue.commit.expectations:
            if expected.after == queue.used:
                check = _with_expectation(check or Check(loaded=False), expected, episode)
    stop = (
        None
        if policy.gate == "none"
        else stop_after(_findings(episode, check), policy.gate, policy.stop_on_miss)
    )
    seat.journal.add(StepJudged(step=now.step, check=check, stop=stop))


def _with_expectation(check: Check, expected: Expectation, episode: Episode) -> Check:
    before, real = episode.grid_at(episode.steps - 1), episode.grid_at(episode.steps)
    level_up = episode.level_began_at_step == episode.steps
    predicted = np.full_like(real, -1)
    # After a level-up the frame is the next level's, which nobody could have predicted.
    for x, y, colour in () if level_up else expected.cells:
        predicted[y, x] = colour
    claims = predicted >= 0
    update = {"checked": True, "claimed": check.claimed + int((claims & (real != before)).sum())}
    wrong_cells = bool((claims & (predicted != real)).any())
    if not check.mismatch and (wrong_cells or expected.level_up not in (None, level_up)):
        grid = encode_frames(predicted) if wrong_cells else b""
        mismatch = Mismatch(step=episode.steps, causes=(EXPECTATION_FAILED,), predicted=grid)
        return check.model_copy(update={**update, "mismatch": mismatch})
    return check.model_copy(update=update)


def _findings(episode: Episode, check: Check | None) -> Findings:
    now, claimed = episode.now, check is not None and check.claimed > 0
    return Findings(
        lost=isinstance(now, FrameLost),
        missed=check is not None and check.mismatch is not None,
        level_up=episode.level_began_at_step == now.step,
        dead=now.state == "GAME_OVER",
        reset=now.action.id == RESET_ID,
        unclaimed=not claimed
        and (episode.grid_at(now.step) != episode.grid_at(now.step - 1)).any().item(),
        certified=check is not None and check.certified,
        plan_holds=check is None or check.plan_holds,
    )
