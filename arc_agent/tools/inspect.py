"""The tool that shows a frame, the world model or the notes."""

import asyncio
from itertools import groupby
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.services import Sandboxes
from arc_agent.text import animations, grids, steps
from arc_agent.text.code import code_error
from arc_agent.text.paging import page
from arc_agent.tools.definition import (
    Arguments,
    Count,
    ToolError,
    ToolResult,
    tool,
)
from events.episode import Episode
from events.frames import SIDE, Grid, decode_frames
from events.types import (
    FrameObserved,
)
from worldmodel.perception import Lattice, changes, find_lattice, objects, show

FRAME_VIEWS = (
    "board: the letters. tiles: on any lattice. diff: changes since `against`. animation: changes "
    "from frame to frame, or with `crop` the frames side by side."
)


class Inspect(Arguments):
    view: Literal[
        "hex",
        "board",
        "tiles",
        "objects",
        "diff",
        "animation",
        "image",
        "state",
        "prediction",
        "code",
        "notes",
    ] = Field("hex", description=f"{FRAME_VIEWS} state, prediction: the model's, at the step.")
    step: int | None = Field(None, description="Negative counts back.")
    frame: int = Field(-1, description="An animation frame of that step, from 0.")
    crop: Annotated[list[Count], Field(min_length=4, max_length=4)] | None = Field(
        None, description="[x, y, width, height]"
    )
    against: int | None = Field(None, description="For diff. By default the step before.")
    tile: Annotated[list[Count], Field(min_length=3, max_length=3)] | None = Field(
        None, description="For tiles: [size, x, y] of the first whole tile."
    )
    offset: Count = Field(0, description="Where to go on in a reply that was cut.")


@tool(order=70)
async def inspect(context: EpisodeContext, arguments: Inspect) -> ToolResult:
    """Look at a frame, or at your model. Costs no action."""
    episode = context.episode
    number = _step_number(episode, arguments.step)
    if arguments.view == "image":
        image = grids.png(_cropped(_frame(episode, number, arguments.frame), arguments))
        return ToolResult(f"The frame of step {number}, as an image.", image=image)
    if arguments.view == "code":
        text = episode.source or "There is no world_model.py yet."
        text += f"\n\n# helpers.py\n{episode.helpers}" if episode.helpers else ""
    elif arguments.view == "notes":
        text = episode.notes or "There are no notes yet."
    elif arguments.view == "board":
        _frame(episode, number, arguments.frame)
        text = f"Step {number}. {(await context.sandboxes.read_board(number, whole=True)).text}"
    elif arguments.view in ("state", "prediction"):
        text = await _model_view(episode, context.sandboxes, arguments, number)
    else:
        text = await asyncio.to_thread(_frame_view, episode, arguments, number)
    return ToolResult(page(text, arguments.offset))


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


def _area(arguments: Inspect) -> tuple[int, int, int, int]:
    x, y, width, height = arguments.crop or (0, 0, SIDE, SIDE)
    if x >= SIDE or y >= SIDE or not width or not height:
        raise ToolError("crop is [x, y, width, height], and must hold a cell of the grid")
    return x, y, width, height


def _cropped(grid: Grid, arguments: Inspect) -> Grid:
    x, y, width, height = _area(arguments)
    return grid[y : y + height, x : x + width]


def _within(grid: Grid, arguments: Inspect) -> Grid:
    """Blank outside the crop, so that positions stay those of the whole grid."""
    blanked = np.full_like(grid, -1)
    _cropped(blanked, arguments)[:] = _cropped(grid, arguments)
    return blanked


def _frame_view(episode: Episode, arguments: Inspect, number: int) -> str:
    grid, (x, y, _, _) = _frame(episode, number, arguments.frame), _area(arguments)
    count = len(_frames(episode, number))
    head = f"Step {number}" + (
        f", frame {arguments.frame % count} of 0-{count - 1}" if count > 1 else ""
    )
    if arguments.view == "tiles":
        crop = _cropped(grid, arguments)
        return f"{head}. {grids.tiles(crop, _lattice(crop, arguments), x, y)}"
    if arguments.view == "objects":
        return f"{head}. {_objects(_within(grid, arguments))}"
    if arguments.view == "animation":
        return f"Step {number} has {count} frames.\n{_animation(episode, arguments, number)}"
    if arguments.view == "diff":
        other = (
            max(number - 1, 0)
            if arguments.against is None
            else _step_number(episode, arguments.against)
        )
        old, new = _within(episode.grid_at(other), arguments), _within(grid, arguments)
        crops = grids.side_by_side(old != new, {f"#{other}": old, f"#{number}": new})
        earlier = [_within(seen, arguments) for seen in steps.earlier_grids(episode, other)]
        told = changes(old, new, earlier)
        return "\n".join([f"{head} against step {other}:", *told, crops or "no change"])
    return f"{head}:\n{show(_cropped(grid, arguments), x, y)}"


def _lattice(crop: Grid, arguments: Inspect) -> Lattice:
    """Measured from the crop's own corner."""
    lattice = find_lattice(crop)
    if arguments.tile:
        (size, x, y), (left, top, _, _) = arguments.tile, _area(arguments)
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


def _animation(episode: Episode, arguments: Inspect, number: int) -> str:
    shown = animations.frames_within_level(episode, number)
    if arguments.crop:
        return grids.filmstrip(
            [_cropped(frame, arguments) for frame in shown], *_area(arguments)[:2]
        )
    lines = animations.frame_lines(episode.grid_at(max(number - 1, 0)), shown)
    return "\n".join(lines) or "Nothing changes."


async def _model_view(
    episode: Episode, sandboxes: Sandboxes, arguments: Inspect, number: int
) -> str:
    found = await sandboxes.peek(number)
    if found.error or not found.predicted:
        raise ToolError(code_error(found.error) if found.error else "there is no state")
    if arguments.view == "state":
        return f"The model's state after step {number}:\n{found.text}"
    predicted, real = decode_frames(found.predicted)[0], _frame(episode, number)
    wrong = (predicted >= 0) & (predicted != real) & (_within(real, arguments) >= 0)
    head = f"Predicted for step {number}, {np.count_nonzero(wrong)} cells wrong:"
    if wrong.any() and not arguments.crop:
        return f"{head}\n{grids.side_by_side(wrong, {'predicted': predicted, 'real': real})}"
    return f"{head}\n{show(_cropped(predicted, arguments), *_area(arguments)[:2])}"
