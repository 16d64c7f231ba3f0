"""What happened within one step, from each frame of its animation to the next."""

from collections.abc import Iterable
from itertools import pairwise

from arc_agent.text.sizes import sizes_of
from arc_agent.text.symbol_changes import symbol_changes
from events.episode import Episode
from events.frames import Grid, decode_frames
from events.types import FrameObserved
from events.worlds import World
from worldmodel.perception import changes

_CHANGES_TOLD = 4
# A longer animation is told only on request.
_BRIEF_FRAMES, _BRIEF_CHARACTERS = 8, 900


def frames_within_level(episode: Episode, number: int) -> list[Grid]:
    """A step's frames. That of the next level is left out, unless it is the only one."""
    step = episode.timeline[number]
    frames = list(decode_frames(step.frames)) if isinstance(step, FrameObserved) else []
    opens_level = step.level != episode.timeline[max(number - 1, 0)].level and step.state != "WIN"
    return frames[:-1] if opens_level and len(frames) > 1 else frames


def frame_changes(world: World, old: Grid, new: Grid, earlier: Iterable[Grid] = ()) -> list[str]:
    if world.pixels and old.shape == new.shape:
        return changes(old, new, earlier, world.glyphs)
    told = symbol_changes(old, new, world.glyphs)
    return ["the view changed"] if told is None else told


def frame_lines(world: World, before: Grid, frames: list[Grid]) -> list[str]:
    lines = []
    for index, (old, new) in enumerate(pairwise([before, *frames])):
        if told := frame_changes(world, old, new):
            more = f"; {len(told) - _CHANGES_TOLD} more" if len(told) > _CHANGES_TOLD else ""
            lines.append(f"frame {index}: {'; '.join(told[:_CHANGES_TOLD])}{more}")
    return lines


def brief_animation(episode: Episode) -> str:
    """The last step's animation, if it is short and happens in more than one stage."""
    frames = frames_within_level(episode, episode.steps)
    if not 1 < len(frames) <= _BRIEF_FRAMES:
        return ""
    lines = frame_lines(episode.world, episode.grid_at(episode.steps - 1), frames)
    text = "\n  ".join([f"The animation of #{episode.steps}:", *lines])
    most = min(_BRIEF_CHARACTERS, sizes_of(episode).picture)
    return text if len(lines) > 1 and len(text) <= most else ""
