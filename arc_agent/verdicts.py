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
from worldmodel.contract import changed_cells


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
    wary = episode.by_rules and queue.running and not queue.warned
    return Terms(
        gate=policy.gate,
        stop_on_miss=policy.stop_on_miss,
        probed=commit.probe,
        expectations=tuple(each for each in commit.expectations if each.after == queue.used),
        by_model=episode.loaded,
        on_board=bool(episode.loaded and episode.backtest and episode.backtest.tiles is not None),
        rest=queue.rest if commit.searched and queue.running else (),
        goal=commit.goal,
        following=queue.rest[0] if wary else None,
    )


def verdict(watcher: Watcher, terms: Terms, check: Check | None) -> StepJudged:
    """Judge the last step. `check` is what the world model's sandbox found, if there is one."""
    timeline = watcher.timeline
    now, number = timeline[-1], len(timeline) - 1
    reading = watcher.steps([number])[number]
    # A game may be won without counting its last level.
    level_up = now.level != timeline[-2].level or now.state == "WIN"
    unchecked = check is not None and not check.loaded
    # The learned rules predict whatever the program does not.
    learning = terms.gate == "learned"
    by_rules = learning and not (check and (check.checked or check.mismatch))
    rules = watcher.rule_check() if by_rules and not terms.probed else None
    for expected in terms.expectations if isinstance(now, FrameObserved) else ():
        check = _with_expectation(check or Check(loaded=False), expected, timeline, level_up)
    claimed = check is not None and check.claimed > 0
    foreseen = rules.predicted if rules else bool(check and check.checked and not terms.probed)
    ahead = watcher.forecast([terms.following]) if terms.following else None
    findings = Findings(
        lost=isinstance(now, FrameLost),
        missed=bool((check and check.mismatch) or (rules and rules.mismatch)),
        level_up=level_up,
        dead=now.state == "GAME_OVER",
        life_lost=reading.life_lost,
        reset=now.action.id == RESET_ID,
        unchecked=unchecked,
        unclaimed=not (claimed or by_rules)
        and _changed_beside_the_bars(timeline, reading, terms, check),
        certified=check is not None and check.certified,
        plan_holds=check is None or check.plan_holds,
        out_of_time=now.state == "OUT_OF_TIME",
        vanished=learning and not foreseen and watcher.avatar_vanished(),
        danger=ahead is not None and ahead.fatal,
    )
    stop = stop_after(findings, terms)
    return StepJudged(step=number, check=check, rules=rules, stop=stop, probed=terms.probed)


def _with_expectation(
    check: Check, expected: Expectation, timeline: Sequence[Step], level_up: bool
) -> Check:
    number = len(timeline) - 1
    before, real = grid_at(timeline, number - 1), grid_at(timeline, number)
    predicted = np.full_like(real, -1)
    # After a level-up the frame is the next level's, which nobody could have predicted.
    cells, (height, width) = () if level_up else expected.cells, real.shape
    inside = [(x, y, value) for x, y, value in cells if x < width and y < height]
    for x, y, value in inside:
        predicted[y, x] = value
    claims = predicted >= 0
    update = {
        "checked": True,
        "claimed": check.claimed + int((claims & changed_cells(before, real)).sum()),
    }
    wrong_cells = len(inside) < len(cells) or bool((claims & (predicted != real)).any())
    if not check.mismatch and (wrong_cells or expected.level_up not in (None, level_up)):
        grid = encode_frames(predicted) if wrong_cells else b""
        mismatch = Mismatch(step=number, causes=(EXPECTATION_FAILED,), predicted=grid)
        return check.model_copy(update={**update, "mismatch": mismatch})
    return check.model_copy(update=update)


def _changed_beside_the_bars(
    timeline: Sequence[Step], reading: StepReading, terms: Terms, check: Check | None
) -> bool:
    """A world model need not claim a bar, so a tick of one is no surprise to it."""
    changed = changed_cells(grid_at(timeline, reading.step - 1), grid_at(timeline, reading.step))
    if check and check.checked:
        for bar in reading.bar_changes:
            changed[bar.ys, bar.xs] = False
        if terms.on_board:
            # There the harness draws the bars, even those that it does not trust yet.
            changed &= ~reading.bar_mask
    return bool(changed.any())
