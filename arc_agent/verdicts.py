"""The whole verdict on a live step. The Verifier gives it, and the episode's loop records it."""

from collections.abc import Sequence

import numpy as np

from arc_agent.context import EpisodeContext
from arc_agent.gate import Findings, Terms, stop_after
from arc_agent.readings import StepReading
from arc_agent.watcher import Watcher
from events.actions import RESET_ID
from events.backtests import EXPECTATION_FAILED, Check, Mismatch
from events.episode import Episode
from events.folds.timeline import grid_at
from events.frames import encode_frames
from events.types import FrameLost, FrameObserved, Step, StepJudged
from events.values import Expectation


async def judge(context: EpisodeContext) -> None:
    episode = context.episode
    if episode.policy.gate == "none":
        context.journal.add(StepJudged(step=episode.steps))
    else:
        context.journal.add(await context.sandboxes.judge(terms_of(episode)))


def terms_of(episode: Episode) -> Terms:
    queue, policy = episode.queue, episode.policy
    assert queue
    commit = queue.commit
    return Terms(
        gate=policy.gate,
        stop_on_miss=policy.stop_on_miss,
        probed=commit.probe,
        expectations=tuple(each for each in commit.expectations if each.after == queue.used),
        by_model=episode.loaded,
        on_board=bool(episode.loaded and episode.backtest and episode.backtest.tiles is not None),
        rest=queue.rest if commit.searched and queue.running else (),
        goal=commit.goal,
    )


def verdict(watcher: Watcher, terms: Terms, check: Check | None) -> StepJudged:
    """Judge the last step. `check` is what the world model's sandbox found, if there is one."""
    timeline = watcher.timeline
    now, number = timeline[-1], len(timeline) - 1
    reading = watcher.steps([number])[number]
    # A game may be won without counting its last level.
    level_up = now.level != timeline[-2].level or now.state == "WIN"
    unchecked = check is not None and not check.loaded
    for expected in terms.expectations if isinstance(now, FrameObserved) else ():
        check = _with_expectation(check or Check(loaded=False), expected, timeline, level_up)
    claimed = check is not None and check.claimed > 0
    findings = Findings(
        lost=isinstance(now, FrameLost),
        missed=check is not None and check.mismatch is not None,
        level_up=level_up,
        dead=now.state == "GAME_OVER",
        life_lost=reading.life_lost,
        reset=now.action.id == RESET_ID,
        unchecked=unchecked,
        unclaimed=not claimed and _changed_beside_the_bars(timeline, reading, terms, check),
        certified=check is not None and check.certified,
        plan_holds=check is None or check.plan_holds,
    )
    stop = stop_after(findings, terms.gate, terms.stop_on_miss and not terms.probed)
    return StepJudged(step=number, check=check, stop=stop, probed=terms.probed)


def _with_expectation(
    check: Check, expected: Expectation, timeline: Sequence[Step], level_up: bool
) -> Check:
    number = len(timeline) - 1
    before, real = grid_at(timeline, number - 1), grid_at(timeline, number)
    predicted = np.full_like(real, -1)
    # After a level-up the frame is the next level's, which nobody could have predicted.
    for x, y, colour in () if level_up else expected.cells:
        predicted[y, x] = colour
    claims = predicted >= 0
    update = {"checked": True, "claimed": check.claimed + int((claims & (real != before)).sum())}
    wrong_cells = bool((claims & (predicted != real)).any())
    if not check.mismatch and (wrong_cells or expected.level_up not in (None, level_up)):
        grid = encode_frames(predicted) if wrong_cells else b""
        mismatch = Mismatch(step=number, causes=(EXPECTATION_FAILED,), predicted=grid)
        return check.model_copy(update={**update, "mismatch": mismatch})
    return check.model_copy(update=update)


def _changed_beside_the_bars(
    timeline: Sequence[Step], reading: StepReading, terms: Terms, check: Check | None
) -> bool:
    """A world model need not claim a bar, so a tick of one is no surprise to it."""
    changed = grid_at(timeline, reading.step) != grid_at(timeline, reading.step - 1)
    if check and check.checked:
        for bar in reading.bar_changes:
            changed[bar.ys, bar.xs] = False
        if terms.on_board:
            # There the harness draws the bars, even those that it does not trust yet.
            changed &= ~reading.bar_mask
    return bool(changed.any())
