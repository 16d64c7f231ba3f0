"""The tool that shows a frame, the world model or the notes."""

import asyncio
from itertools import groupby
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.services import Sandboxes
from arc_agent.text import animations, grids, pixel_steps, present, signals
from arc_agent.text.code import code_error
from arc_agent.text.paging import page
from arc_agent.text.sizes import sizes_of
from arc_agent.text.symbol_changes import quoted
from arc_agent.tools.definition import (
    Arguments,
    Count,
    ToolError,
    ToolResult,
    tool,
)
from arc_agent.tools.learned import rules_text
from events.episode import Episode
from events.frames import Grid, decode_frames
from events.types import FrameObserved
from events.worlds import LONGEST_SIDE, World
from worldmodel.perception import Lattice, find_lattice, objects, show

FRAME_VIEWS = (
    "hex: the grid as text. board: its letters. tiles: on any lattice. diff: changes since "
    "`against`. animation: frame by frame; with `crop`, side by side."
)
_MODEL_VIEWS = "state, prediction: the model's. rules: those learned, as code."
_FILES = ("rules", "code", "notes")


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
        "rules",
        "code",
        "notes",
    ] = Field("hex", description=f"{FRAME_VIEWS} {_MODEL_VIEWS}")
    step: int | None = Field(None, description="Negative counts back.")
    frame: int = Field(-1, description="Of the animation, from 0.")
    crop: Annotated[list[Count], Field(min_length=4, max_length=4)] | None = Field(
        None, description="[x, y, width, height]"
    )
    against: int | None = None
    tile: Annotated[list[Count], Field(min_length=3, max_length=3)] | None = Field(
        None, description="[size, x, y] of the first whole tile."
    )
    offset: Count = 0


@tool(order=70)
async def inspect(context: EpisodeContext, arguments: Inspect) -> ToolResult:
    """Look at a frame, or at your model."""
    episode = context.episode
    number = _step_number(episode, arguments.step)
    if arguments.view == "image":
        crop = _cropped(_frame(episode, number, arguments.frame), arguments)
        image = grids.png(crop, episode.world)
        return ToolResult(f"The frame of step {number}, as an image.", image=image)
    if arguments.view == "code":
        text = episode.source or "There is no world_model.py yet."
        text += f"\n\n# helpers.py\n{episode.helpers}" if episode.helpers else ""
    elif arguments.view == "rules":
        text = await rules_text(context)
    elif arguments.view == "notes":
        text = episode.notes or "There are no notes yet."
    elif arguments.view == "board" and not _board_is_the_grid(episode):
        _frame(episode, number, arguments.frame)
        text = f"Step {number}. {(await context.sandboxes.read_board(number, whole=True)).text}"
    elif arguments.view in ("state", "prediction"):
        text = await _model_view(episode, context.sandboxes, arguments, number)
    else:
        text = await asyncio.to_thread(_frame_view, episode, arguments, number)
    # Words cost fewer tokens than a grid does.
    most = sizes_of(episode).page * (3 if episode.policy.small and arguments.view in _FILES else 1)
    return ToolResult(page(text, arguments.offset, most=most))


def _board_is_the_grid(episode: Episode) -> bool:
    declared = episode.backtest and episode.backtest.tiles
    return not episode.world.pixels and episode.world.cell == (1, 1) and not declared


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


def _corner(arguments: Inspect) -> tuple[int, int]:
    return (arguments.crop[0], arguments.crop[1]) if arguments.crop else (0, 0)


def _cropped(grid: Grid, arguments: Inspect) -> Grid:
    x, y, width, height = arguments.crop or (0, 0, LONGEST_SIDE, LONGEST_SIDE)
    if not (crop := grid[y : y + height, x : x + width]).size:
        raise ToolError(
            "crop is [x, y, width, height], and must hold a cell of the grid, which is "
            f"{grid.shape[1]}×{grid.shape[0]}"
        )
    return crop


def _within(grid: Grid, arguments: Inspect) -> Grid:
    """Blank outside the crop, so that positions stay those of the whole grid."""
    blanked = np.full_like(grid, -1)
    _cropped(blanked, arguments)[:] = _cropped(grid, arguments)
    return blanked


def _frame_view(episode: Episode, arguments: Inspect, number: int) -> str:
    world, grid = episode.world, _frame(episode, number, arguments.frame)
    crop, (x, y) = _cropped(grid, arguments), _corner(arguments)
    count = len(_frames(episode, number))
    head = f"Step {number}" + (
        f", frame {arguments.frame % count} of 0-{count - 1}" if count > 1 else ""
    )
    if arguments.view == "tiles":
        return f"{head}. {grids.tiles(crop, _lattice(crop, arguments), world.glyphs, x, y)}"
    if arguments.view == "objects":
        return f"{head}. {_objects(_within(grid, arguments), world)}"
    if arguments.view == "animation":
        return f"Step {number} has {count} frames.\n{_animation(episode, arguments, number)}"
    if arguments.view == "diff":
        return f"{head} against {_diff(episode, arguments, number, grid)}"
    lines = [f"{head}:", show(crop, x, y, world.glyphs)]
    lines.append(present.legend(world, np.unique(crop).tolist()))
    if isinstance(step := episode.timeline[number], FrameObserved) and step.message:
        lines.append(f"Message: {signals.message(episode, step.message, whole=True)}")
    return "\n".join(filter(None, lines))


def _diff(episode: Episode, arguments: Inspect, number: int, grid: Grid) -> str:
    world, against = episode.world, arguments.against
    other = max(number - 1, 0) if against is None else _step_number(episode, against)
    if (before := episode.grid_at(other)).shape != grid.shape:
        sizes = "{1}×{0}, and not {3}×{2}".format(*grid.shape, *before.shape)
        shown = show(_cropped(grid, arguments), *_corner(arguments), world.glyphs)
        return f"step {other}: the grid is {sizes}.\n{shown}"
    old, new = _within(before, arguments), _within(grid, arguments)
    crops = grids.side_by_side(old != new, {f"#{other}": old, f"#{number}": new}, world.glyphs)
    earlier = (_within(seen, arguments) for seen in pixel_steps.earlier_grids(episode, other))
    told = animations.frame_changes(world, old, new, earlier)
    return "\n".join([f"step {other}:", *told, crops or "no change"])


def _lattice(crop: Grid, arguments: Inspect) -> Lattice:
    """Measured from the crop's own corner."""
    lattice = find_lattice(crop)
    if arguments.tile:
        (size, x, y), (left, top) = arguments.tile, _corner(arguments)
        size = max(size, 1)
        lattice = Lattice(size, max(x - left, (x - left) % size), max(y - top, (y - top) % size))
    if lattice.x + lattice.size > crop.shape[1] or lattice.y + lattice.size > crop.shape[0]:
        raise ToolError("no whole tile fits: tile is [size, x, y] of the first whole tile")
    return lattice


def _objects(grid: Grid, world: World) -> str:
    """Objects of one colour and shape share a line."""
    found = sorted(objects(grid, ignore=-1), key=lambda item: (-item.size, item.colour, item.shape))
    lines = ["Objects, largest first, by the top left of their box:"]
    for _, group in groupby(found, key=lambda item: (item.colour, item.shape)):
        first, *_ = twins = list(group)
        solid = first.size == first.width * first.height
        shape = f"{first.width}×{first.height}" + ("" if solid else f" ({first.size} cells)")
        kind = f"colour {first.colour}" if world.pixels else quoted(world.glyphs, first.colour)
        lines.append(f"{kind}, {shape}: " + " ".join(f"({t.x},{t.y})" for t in twins))
    return "\n".join(lines)


def _animation(episode: Episode, arguments: Inspect, number: int) -> str:
    shown = animations.frames_within_level(episode, number)
    if arguments.crop:
        crops = [_cropped(frame, arguments) for frame in shown]
        return grids.filmstrip(crops, episode.world.glyphs, *_corner(arguments))
    lines = animations.frame_lines(episode.world, episode.grid_at(max(number - 1, 0)), shown)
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
    glyphs = episode.world.glyphs
    shown = show(_cropped(predicted, arguments), *_corner(arguments), glyphs)
    if predicted.shape != real.shape:
        return f"Predicted for step {number}, in another shape than the real frame's:\n{shown}"
    wrong = (predicted >= 0) & (predicted != real) & (_within(real, arguments) >= 0)
    if wrong.any() and not arguments.crop:
        shown = grids.side_by_side(wrong, {"predicted": predicted, "real": real}, glyphs)
    return f"Predicted for step {number}, {np.count_nonzero(wrong)} cells wrong:\n{shown}"
