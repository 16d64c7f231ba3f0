"""Judges a live step against what the world model and the commit predicted for it."""

import numpy as np

from arc_agent.bar_history import bar_step
from arc_agent.context import EpisodeContext
from arc_agent.gate import Findings, stop_after
from events.actions import RESET_ID
from events.backtests import EXPECTATION_FAILED, Check, Mismatch
from events.episode import Episode
from events.frames import encode_frames
from events.types import FrameLost, FrameObserved, StepJudged
from events.values import Expectation


async def judge(context: EpisodeContext) -> None:
    episode, now, queue = context.episode, context.episode.now, context.episode.queue
    check, policy = None, episode.policy
    if episode.loaded:
        rest = queue.rest if queue and queue.commit.searched and queue.running else ()
        check = await context.sandboxes.check(rest, queue.commit.goal if queue else None)
    if queue and isinstance(now, FrameObserved):
        for expected in queue.commit.expectations:
            if expected.after == queue.used:
                check = _with_expectation(check or Check(loaded=False), expected, episode)
    probed = queue is not None and queue.commit.probe
    stop = (
        None
        if policy.gate == "none"
        else stop_after(_findings(episode, check), policy.gate, policy.stop_on_miss and not probed)
    )
    context.journal.add(StepJudged(step=now.step, check=check, stop=stop, probed=probed))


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
    # A certificate that was earned on some history lasts for its queue, unless a step is wrong.
    earned = episode.queue is not None and episode.queue.first_step > 1
    running = episode.queue is not None and episode.queue.running
    return Findings(
        lost=isinstance(now, FrameLost),
        missed=check is not None and check.mismatch is not None,
        level_up=episode.level_began_at_step == now.step,
        dead=now.state == "GAME_OVER",
        # Following the bars takes time, so it is done only where there is a queue to stop.
        life_lost=running and bar_step(episode, now.step).life_lost,
        reset=now.action.id == RESET_ID,
        unclaimed=not claimed and _changed_beside_the_bars(episode, check),
        certified=check is not None and (check.certified or earned),
        plan_holds=check is None or check.plan_holds,
    )


def _changed_beside_the_bars(episode: Episode, check: Check | None) -> bool:
    """A world model need not claim a bar, so a tick of one is no surprise to it."""
    changed = episode.grid_at(episode.steps) != episode.grid_at(episode.steps - 1)
    if check and check.checked and changed.any():
        for tick in bar_step(episode, episode.steps).ticks:
            changed[tick.bar.ys, tick.bar.xs] = False
    return bool(changed.any())
