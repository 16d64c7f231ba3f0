"""What happened in the game, in words."""

from collections.abc import Sequence

import numpy as np

from arc_agent.readings import BarChange, StepReading, StepReadings
from arc_agent.text.grids import side_by_side
from events.actions import RESET_ID
from events.backtests import EXPECTATION_FAILED, Mismatch
from events.episode import Episode
from events.frames import Grid, decode_frames
from events.types import FrameLost, FrameObserved
from worldmodel.perception import show
from worldmodel.perception.background import EARLIER_FRAMES
from worldmodel.perception.changes import box, tangles, told
from worldmodel.perception.differences import Differences, differences

# Large crops teach most early in a level. Some games would send them on every step.
_FIRST_ACTIONS, _SMALL_CROPS = 10, 800
_NO_CHANGE = "no change"


def status(episode: Episode) -> str:
    now = episode.now
    if episode.won:
        return f"The game is won, in {episode.steps} actions."
    over = ' GAME OVER: commit "0" (RESET) to restart the level.' if episode.game_over else ""
    return (
        f"Step {episode.steps}. Level {now.level + 1} of {now.win_levels}, "
        f"actions on it: {episode.steps - episode.level_began_at_step}. "
        f"Legal actions: {', '.join(map(str, now.legal))}.{over}"
    )


def present_frame(episode: Episode) -> str:
    lost = "The last frame was lost; this is the one before.\n"
    return (lost if isinstance(episode.now, FrameLost) else "") + show(
        episode.grid_at(episode.steps)
    )


def step_line(episode: Episode, reading: StepReading, most: int = 5) -> str:
    """What the letters do not account for is told by its pixels."""
    number = reading.step
    step = episode.timeline[number]
    head = f"#{number} [{step.action}]"
    if isinstance(step, FrameLost):
        return f"{head} no frame came back; whether it was played is {_known(step)}"
    if number == 0:
        return "#0 the first frame"
    if step.level != episode.timeline[number - 1].level:
        return f"{head} cleared level {step.level}{_frame_count(step)}"
    if step.state == "WIN":
        return f"{head} cleared level {step.level + 1}{_frame_count(step)}"
    if step.action.id == RESET_ID:
        return f"{head} RESET"
    changes = [*reading.letter_lines, *told(_differences(episode, reading, by_letters=True))]
    lines = [_first(changes, most), *map(_bar_shows, reading.bar_changes)]
    death = "GAME OVER; " if step.state == "GAME_OVER" else ""
    death += "LIFE LOST, and the level began again; " * reading.life_lost
    if reading.bar_changes and lines[0] == _NO_CHANGE:
        lines[0] += " on the board"
    return f"{head} {death}{'; '.join(lines)}{_flashes(episode, step)}"


def _bar_shows(bar: BarChange) -> str:
    if bar.follows == "events":
        return f"display {bar.after} of {len(bar.ys)} changed"
    name = "bar" if bar.follows == "actions" else "counter"
    return f"{name} {len(bar.ys) - bar.after}/{len(bar.ys)}"


def _before(episode: Episode, readings: Sequence[StepReading]) -> Grid:
    """The frame before some steps with the bars after them, as bars are read out, not described."""
    before, after = episode.grid_at(readings[0].step - 1).copy(), episode.grid_at(readings[-1].step)
    for bar in (bar for reading in readings for bar in reading.bar_changes):
        least, most = sorted((bar.before, bar.after))
        units = slice(least if len(readings) == 1 else 0, most)
        before[bar.ys[units], bar.xs[units]] = after[bar.ys[units], bar.xs[units]]
    return before


def net_change(episode: Episode, since: int, readings: StepReadings) -> str:
    before = _before(episode, [readings[n] for n in range(since + 1, episode.steps + 1)])
    after, earlier = episode.grid_at(episode.steps), earlier_grids(episode, episode.steps)
    found = differences(before, after, earlier)
    return f"Net change since #{since}: {_first(told(found), 10, f' against={since}')}"


def _first(lines: list[str], most: int, argument: str = "") -> str:
    more = f"; {len(lines) - most} more (inspect diff{argument})" if len(lines) > most else ""
    return ("; ".join(lines[:most]) or _NO_CHANGE) + more


def earlier_grids(episode: Episode, number: int) -> list[Grid]:
    """The last frames of a step's level before that step, which show what is background."""
    level, recent = episode.timeline[number].level, range(max(number - EARLIER_FRAMES, 0), number)
    return [episode.grid_at(n) for n in recent if episode.timeline[n].level == level]


def _differences(episode: Episode, reading: StepReading, by_letters: bool = False) -> Differences:
    before, after = _before(episode, [reading]), episode.grid_at(reading.step)
    if by_letters:
        before.flat[reading.letter_pixels] = after.flat[reading.letter_pixels]
    return differences(before, after, earlier_grids(episode, reading.step - 1))


def close_up(episode: Episode, last: StepReading) -> str:
    """The last step's changes that words do not describe, as crops. Often there are none."""
    before, after = episode.grid_at(episode.steps - 1), episode.grid_at(episode.steps)
    crops = side_by_side(tangles(_differences(episode, last)), {"before": before, "after": after})
    level_is_new = episode.steps - episode.level_began_at_step <= _FIRST_ACTIONS
    return crops if level_is_new or len(crops) <= _SMALL_CROPS else "For crops: inspect diff."


def new_colours(episode: Episode) -> str:
    """Against the first and last frames of the levels before."""
    ends = [
        n
        for n in range(episode.steps)
        if episode.timeline[n + 1].level != episode.timeline[n].level
    ]
    marks = [0, *ends, *(end + 1 for end in ends[:-1])]
    seen = np.unique([episode.grid_at(step) for step in marks])
    new = np.setdiff1d(episode.grid_at(episode.steps), seen).tolist()
    return f"New colours: {', '.join(map(str, new))}." if new else ""


def _known(step: FrameLost) -> str:
    return "unknown" if step.outcome == "unknown" else "certain"


def _frame_count(step: FrameObserved) -> str:
    count = len(decode_frames(step.frames))
    return f" ({count} frames)" if count > 1 else ""


def _flashes(episode: Episode, step: FrameObserved) -> str:
    """Cells that changed only in mid-animation, which no comparison of last frames shows."""
    frames = decode_frames(step.frames)
    passing = ((frames != frames[-1]) & (frames != episode.grid_at(step.step - 1))).any(axis=0)
    if passing.any():
        return f" ({len(frames)} frames, with passing changes in {box(passing)})"
    return _frame_count(step)


def miss(episode: Episode, mismatch: Mismatch, crops: bool = True) -> str:
    step = episode.timeline[mismatch.step]
    # An expectation is the player's own, and needs no world model.
    text = "At" if mismatch.causes == (EXPECTATION_FAILED,) else "Miss at"
    text += f" #{step.step} [{step.action}], level {_level_of(episode, step.step)}: "
    text += "; ".join(mismatch.causes)
    if not crops or not mismatch.predicted or not isinstance(step, FrameObserved):
        return text + "."
    predicted, real = decode_frames(mismatch.predicted)[0], step.grid
    wrong = (predicted >= 0) & (predicted != real)
    grids = {"before": episode.grid_at(step.step - 1), "predicted": predicted, "real": real}
    return f"{text} ({np.count_nonzero(wrong)} cells).\n{side_by_side(wrong, grids)}"


def _level_of(episode: Episode, number: int) -> int:
    return episode.timeline[max(number - 1, 0)].level + 1
