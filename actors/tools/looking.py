"""inspect and read_history."""

import asyncio
from itertools import groupby, pairwise

import numpy as np

from actors.instruments import Instruments
from actors.tools.definitions import Inspect, ReadHistory, ToolError
from actors.tools.reply import MAX_CHARACTERS, Reply, page
from arc_agent.text import grids, steps
from arc_agent.text.code import code_error
from events.episode import Episode
from events.frames import SIDE, Grid, decode_frames
from events.types import FrameObserved
from worldmodel.perception import Lattice, changes, find_lattice, objects, show

_RECENT_STEPS = 20


async def inspect(episode: Episode, instruments: Instruments, call: Inspect) -> Reply:
    number = _step_number(episode, call.step)
    if call.view == "image":
        image = grids.png(_cropped(_frame(episode, number, call.frame), call))
        return Reply(f"The frame of step {number}, as an image.", image=image)
    if call.view == "code":
        text = episode.source or "There is no world_model.py yet."
    elif call.view == "notes":
        text = episode.notes or "There are no notes yet."
    elif call.view in ("state", "prediction"):
        text = await _model_view(episode, instruments, call, number)
    else:
        text = await asyncio.to_thread(_frame_view, episode, call, number)
    return Reply(page(text, call.offset))


def _step_number(episode: Episode, step: int | None) -> int:
    if step is not None and not -len(episode.timeline) <= step <= episode.steps:
        raise ToolError(f"there is no step {step}: steps run from 0 to {episode.steps}")
    return episode.steps if step is None else step % len(episode.timeline)


def _frames(episode: Episode, number: int) -> Grid:
    step = episode.timeline[number]
    if not isinstance(step, FrameObserved):
        raise ToolError(f"the frame of step {number} was lost")
    return decode_frames(step.frames)


def _frame(episode: Episode, number: int, index: int = -1) -> Grid:
    frames = _frames(episode, number)
    if not -len(frames) <= index < len(frames):
        raise ToolError(f"step {number} has frames 0 to {len(frames) - 1}")
    frame: Grid = frames[index]
    return frame


def _area(call: Inspect) -> tuple[int, int, int, int]:
    x, y, width, height = call.crop or (0, 0, SIDE, SIDE)
    if x >= SIDE or y >= SIDE or not width or not height:
        raise ToolError("crop is [x, y, width, height], and must hold a cell of the grid")
    return x, y, width, height


def _cropped(grid: Grid, call: Inspect) -> Grid:
    x, y, width, height = _area(call)
    return grid[y : y + height, x : x + width]


def _within(grid: Grid, call: Inspect) -> Grid:
    """Blank outside the crop, so that positions stay those of the whole grid."""
    blanked = np.full_like(grid, -1)
    _cropped(blanked, call)[:] = _cropped(grid, call)
    return blanked


def _frame_view(episode: Episode, call: Inspect, number: int) -> str:
    grid, (x, y, _, _) = _frame(episode, number, call.frame), _area(call)
    count = len(_frames(episode, number))
    head = f"Step {number}" + (
        f", frame {call.frame % count} of 0-{count - 1}" if count > 1 else ""
    )
    if call.view == "tiles":
        crop = _cropped(grid, call)
        return f"{head}. {grids.tiles(crop, _lattice(crop, call), x, y)}"
    if call.view == "objects":
        return f"{head}. {_objects(_within(grid, call))}"
    if call.view == "animation":
        return f"Step {number} has {count} frames.\n{_animation(episode, call, number)}"
    if call.view == "diff":
        other = max(number - 1, 0) if call.against is None else _step_number(episode, call.against)
        old, new = _within(episode.grid_at(other), call), _within(grid, call)
        crops = grids.side_by_side(old != new, {f"#{other}": old, f"#{number}": new})
        return "\n".join(
            [f"{head} against step {other}:", *changes(old, new), crops or "no change"]
        )
    return f"{head}:\n{show(_cropped(grid, call), x, y)}"


def _lattice(crop: Grid, call: Inspect) -> Lattice:
    """Measured from the crop's own corner."""
    lattice = find_lattice(crop)
    if call.tile:
        (size, x, y), (left, top, _, _) = call.tile, _area(call)
        size = max(size, 1)
        lattice = Lattice(size, max(x - left, (x - left) % size), max(y - top, (y - top) % size))
    if lattice.x + lattice.size > crop.shape[1] or lattice.y + lattice.size > crop.shape[0]:
        raise ToolError("no whole tile fits: tile is [size, x, y] of the first whole tile")
    return lattice


def _objects(grid: Grid) -> str:
    """Objects of one colour and shape share a line."""
    found = sorted(objects(grid, ignore=-1), key=lambda item: (-item.size, item.colour, item.shape))
    lines = ["Objects, largest first, by the top left of their box:"]
    for _, group in groupby(found, key=lambda item: (item.colour, item.shape)):
        first, *_ = twins = list(group)
        solid = first.size == first.width * first.height
        shape = f"{first.width}×{first.height}" + ("" if solid else f" ({first.size} cells)")
        lines.append(
            f"colour {first.colour}, {shape}: " + " ".join(f"({t.x},{t.y})" for t in twins)
        )
    return "\n".join(lines)


def _animation(episode: Episode, call: Inspect, number: int) -> str:
    before, shown = max(number - 1, 0), _frames(episode, number)
    step = episode.timeline[number]
    if step.level != episode.timeline[before].level and step.state != "WIN" and len(shown) > 1:
        # The last frame is the next level's.
        shown = shown[:-1]
    if call.crop:
        return grids.filmstrip([_cropped(frame, call) for frame in shown], *_area(call)[:2])
    frames = [episode.grid_at(before), *shown]
    lines = []
    for index, (old, new) in enumerate(pairwise(frames)):
        if told := changes(old, new):
            more = f"; {len(told) - 4} more" if len(told) > 4 else ""
            lines.append(f"frame {index}: {'; '.join(told[:4])}{more}")
    return "\n".join(lines) or "Nothing changes."


async def _model_view(
    episode: Episode, instruments: Instruments, call: Inspect, number: int
) -> str:
    found = await instruments.peek(number)
    if found.error or not found.predicted:
        raise ToolError(code_error(found.error) if found.error else "there is no state")
    if call.view == "state":
        return f"The model's state after step {number}:\n{found.text}"
    predicted, real = decode_frames(found.predicted)[0], _frame(episode, number)
    wrong = (predicted >= 0) & (predicted != real) & (_within(real, call) >= 0)
    head = f"Predicted for step {number}, {np.count_nonzero(wrong)} cells wrong:"
    if wrong.any() and not call.crop:
        return f"{head}\n{grids.side_by_side(wrong, {'predicted': predicted, 'real': real})}"
    return f"{head}\n{show(_cropped(predicted, call), *_area(call)[:2])}"


def read_history(episode: Episode, call: ReadHistory) -> Reply:
    last = episode.steps if call.last is None else min(call.last, episode.steps)
    recent = 1 if call.level else max(last - _RECENT_STEPS + 1, 1)
    numbers = [
        number
        for number in range(recent if call.first is None else max(call.first, 1), last + 1)
        if call.level in (None, episode.timeline[number - 1].level + 1)
    ]
    lines, size = [], 0
    for number in numbers:
        verdict = episode.verdicts.get(number)
        line = steps.step_line(episode, number) + (" [missed]" * bool(verdict and verdict.missed))
        if (size := size + len(line) + 1) > MAX_CHARACTERS - 100:
            lines.append(f"[go on with first={number}]")
            break
        lines.append(line)
    return Reply("\n".join(lines) or f"No such steps. {episode.steps} have been played.")
