"""A step of a world that is drawn in pixels, told by its letters, objects and bars."""

from collections.abc import Sequence
from dataclasses import replace

from arc_agent.readings import BarChange, StepReading, StepReadings
from arc_agent.text.grids import side_by_side
from arc_agent.text.sizes import sizes_of
from events.episode import Episode
from events.frames import Grid
from worldmodel.perception.background import EARLIER_FRAMES
from worldmodel.perception.changes import tangles, told
from worldmodel.perception.differences import Differences, differences

# Large crops teach most early in a level. Some games would send them on every step.
_FIRST_ACTIONS, _SMALL_CROPS = 10, 800
NO_CHANGE = "no change"


def pixel_changes(episode: Episode, reading: StepReading, most: int) -> str:
    """What the letters do not account for is told by its pixels."""
    changes = [*reading.letter_lines, *told(_differences(episode, reading, by_letters=True))]
    lines = [first_of(changes, most), *map(_bar_shows, reading.bar_changes)]
    if reading.bar_changes and not changes:
        lines[0] += " on the board"
    return "; ".join(lines)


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


def net_change(episode: Episode, since: int, readings: StepReadings, most: int) -> str:
    before = _before(episode, [readings[n] for n in range(since + 1, episode.steps + 1)])
    after, earlier = episode.grid_at(episode.steps), earlier_grids(episode, episode.steps)
    found = replace(differences(before, after, earlier), glyphs=episode.world.glyphs)
    return f"Net change since #{since}: {first_of(told(found), most, f' against={since}')}"


def first_of(lines: list[str], most: int, argument: str = "") -> str:
    more = f"; {len(lines) - most} more (inspect diff{argument})" if len(lines) > most else ""
    return ("; ".join(lines[:most]) or NO_CHANGE) + more


def earlier_grids(episode: Episode, number: int) -> list[Grid]:
    """The last frames of a step's level before that step, which show what is background."""
    level, recent = episode.timeline[number].level, range(max(number - EARLIER_FRAMES, 0), number)
    grids = (episode.grid_at(n) for n in recent if episode.timeline[n].level == level)
    shape = episode.grid_at(number).shape
    return [grid for grid in grids if grid.shape == shape]


def _differences(episode: Episode, reading: StepReading, by_letters: bool = False) -> Differences:
    before, after = _before(episode, [reading]), episode.grid_at(reading.step)
    if by_letters:
        before.flat[reading.letter_pixels] = after.flat[reading.letter_pixels]
    found = differences(before, after, earlier_grids(episode, reading.step - 1))
    return replace(found, glyphs=episode.world.glyphs)


def close_up(episode: Episode, last: StepReading) -> str:
    """The last step's changes that words do not describe, as crops. Often there are none."""
    before, after = episode.grid_at(episode.steps - 1), episode.grid_at(episode.steps)
    if not episode.world.pixels or before.shape != after.shape:
        return ""
    where = tangles(_differences(episode, last))
    crops = side_by_side(where, {"before": before, "after": after}, episode.world.glyphs)
    level_is_new = episode.steps - episode.level_began_at_step <= _FIRST_ACTIONS
    fits = len(crops) <= sizes_of(episode).picture and (level_is_new or len(crops) <= _SMALL_CROPS)
    return crops if fits else "For crops: inspect diff."
