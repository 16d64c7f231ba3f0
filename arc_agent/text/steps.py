"""One step of the game, in words."""

from arc_agent.history_index import HistoryIndex
from arc_agent.readings import StepReading
from arc_agent.text.pixel_steps import first_of, pixel_changes
from arc_agent.text.present import has_levels
from arc_agent.text.signals import signals
from arc_agent.text.symbol_changes import TINY, symbol_changes
from events.actions import RESET_ID
from events.episode import Episode
from events.frames import decode_frames
from events.types import FrameLost, FrameObserved
from worldmodel.perception.changes import box
from worldmodel.perception.text import glyph_rows, numbered

_ENDINGS = {"GAME_OVER": "GAME OVER; ", "OUT_OF_TIME": "TIME LIMIT, which is no loss; "}


def step_line(
    episode: Episode,
    reading: StepReading,
    most: int = 5,
    index: HistoryIndex | None = None,
    with_view: bool = True,
) -> str:
    """It has at most `most` changes. A tiny view that changed as a whole is shown under it."""
    number = reading.step
    step = episode.timeline[number]
    head = step_head(episode, number)
    if isinstance(step, FrameLost):
        known = "unknown" if step.outcome == "unknown" else "certain"
        return f"{head} no frame came back; whether it was played is {known}"
    view: list[str] = []
    if number == 0:
        head, what = "#0", "the first frame"
    elif step.state == "WIN" and not has_levels(episode):
        what = "won" + _frame_count(step)
    elif step.level != episode.timeline[number - 1].level:
        what = f"cleared level {step.level}{_frame_count(step)}"
    elif step.state == "WIN":
        what = f"cleared level {step.level + 1}{_frame_count(step)}"
    elif step.action.id == RESET_ID and episode.world.pixels:
        what = "RESET"
    else:
        what = _ENDINGS.get(step.state, "")
        what += "LIFE LOST, and the level began again; " * reading.life_lost
        changes = _changes(episode, reading, most)
        what += (changes or _new_view(episode, number, index)) + _flashes(episode, step)
        if not changes and with_view and step.grid.size <= TINY:
            view = numbered(glyph_rows(step.grid, episode.world.glyphs), 0)
    return "\n".join([f"{head} {'; '.join([what, *signals(episode, number)])}", *view])


def step_head(episode: Episode, number: int) -> str:
    return f"#{number} [{episode.world.written(episode.timeline[number].action)}]"


def _changes(episode: Episode, reading: StepReading, most: int) -> str | None:
    before, after = episode.grid_at(reading.step - 1), episode.grid_at(reading.step)
    if episode.world.pixels and before.shape == after.shape:
        return pixel_changes(episode, reading, most)
    lines = symbol_changes(before, after, episode.world.glyphs)
    return None if lines is None else first_of(lines, most)


def _new_view(episode: Episode, number: int, index: HistoryIndex | None) -> str:
    before, after = episode.grid_at(number - 1), episode.grid_at(number)
    text = "the view changed"
    if index and after.size > TINY and (scene := index.arrivals.get(number)):
        known = "new" if scene.first == number else f"first seen at #{scene.first}"
        text += f" to scene {scene.number} ({known})"
    if before.shape != after.shape:
        text += ", now {1}×{0} and not {3}×{2}".format(*after.shape, *before.shape)
    return text


def _frame_count(step: FrameObserved) -> str:
    count = len(decode_frames(step.frames))
    return f" ({count} frames)" if count > 1 else ""


def _flashes(episode: Episode, step: FrameObserved) -> str:
    """Cells that changed only in mid-animation, which no comparison of last frames shows."""
    frames, before = decode_frames(step.frames), episode.grid_at(step.step - 1)
    if before.shape == frames[-1].shape:
        passing = ((frames != frames[-1]) & (frames != before)).any(axis=0)
        if passing.any():
            return f" ({len(frames)} frames, with passing changes in {box(passing)})"
    return _frame_count(step)
