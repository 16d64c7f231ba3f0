"""The tool that describes earlier steps, and finds them."""

import asyncio
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np
from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.history_index import HistoryIndex
from arc_agent.readings import StepReadings
from arc_agent.text import steps
from arc_agent.text.misses import by_learned_rules
from arc_agent.text.sizes import sizes_of
from arc_agent.text.symbol_changes import quoted
from arc_agent.tools.definition import Arguments, Count, Positive, ToolError, ToolResult, tool
from events.episode import Episode
from events.types import FrameObserved, StepJudged

_RECENT_STEPS, _RECENT_SCENES, _GLYPHS_TOLD = 20, 60, 12
# No line is shorter than this, so a page never needs more steps than fit at this length.
_SHORTEST_LINE = 16


class ReadHistory(Arguments):
    first: Count | None = None
    last: Count | None = None
    level: Positive | None = None
    scenes: bool | None = Field(None, description="List the distinct views seen.")
    glyph: str | None = Field(None, description="Only where it came or went.")
    message: str | None = Field(None, description="Only messages with this text.")
    reward: float | None = Field(None, description="At least this; at most, if negative.")


@tool(order=80)
async def read_history(context: EpisodeContext, arguments: ReadHistory) -> ToolResult:
    """Steps, told as changes. By default the last 20."""
    return ToolResult(await history_text(context, arguments))


async def history_text(context: EpisodeContext, arguments: ReadHistory) -> str:
    episode = context.episode
    index = await asyncio.to_thread(context.index.of, episode.timeline)
    symbol = _symbol(episode, arguments.glyph)
    if arguments.scenes:
        starts = [s.first for s in index.scenes if symbol is None or symbol in s.symbols]
        numbers, earlier = _chosen(episode, arguments, starts, _RECENT_SCENES)
        lines = _paged(episode, numbers, lambda number: _scene_line(episode, index, number))
        return "\n".join([*earlier, *lines]) or "No such scenes."
    if symbol is not None:
        pool: Sequence[int] = index.sightings.get(symbol, [])
    elif arguments.message is not None:
        pool = index.messages
    else:
        pool = range(1, episode.steps + 1) if arguments.reward is None else index.rewards
    numbers, earlier = _chosen(episode, arguments, pool, _RECENT_STEPS)
    readings = await context.sandboxes.read_steps(numbers)
    text = await asyncio.to_thread(told_steps, episode, readings, index, symbol)
    # That a plain range has steps before it is plain.
    return "\n".join([text] if isinstance(pool, range) else [*earlier, text])


def _symbol(episode: Episode, glyph: str | None) -> int | None:
    if glyph is not None and len(glyph) != 1:
        raise ToolError("glyph is one character, as the grid shows it")
    return None if glyph is None else episode.world.glyphs.find(glyph)


def _chosen(
    episode: Episode, arguments: ReadHistory, pool: Sequence[int], recent: int
) -> tuple[list[int], list[str]]:
    """The steps of `pool` that were asked for, and a line that points to any earlier ones."""
    first, last = arguments.first or 0, episode.steps if arguments.last is None else arguments.last
    if level := arguments.level:
        # A step belongs to the level on which its action was played.
        began, ended = (
            bisect_left(episode.timeline, n, key=lambda step: step.level)
            for n in (level - 1, level)
        )
        first, last = max(first, began + (began > 0)), min(last, ended)
    places = range(bisect_left(pool, first), bisect_right(pool, last))
    page = sizes_of(episode).page

    def matching(order: Iterable[int], most: int) -> list[int]:
        numbers = (pool[place] for place in order)
        return list(islice((n for n in numbers if _matches(episode, arguments, n)), most))

    if arguments.first is not None or level:
        return matching(places, page // _SHORTEST_LINE), []
    recent = min(recent, page // 200)
    found = matching(reversed(places), recent + 1)
    return found[:recent][::-1], [f"[earlier ones: last={n}]" for n in found[recent:]]


def _matches(episode: Episode, arguments: ReadHistory, number: int) -> bool:
    step, least = episode.timeline[number], arguments.reward
    message, reward = (step.message, step.reward) if isinstance(step, FrameObserved) else ("", 0)
    if least is not None and not (reward and (reward <= least if least < 0 else reward >= least)):
        return False
    return (arguments.message or "").casefold() in (message or "").casefold()


def told_steps(
    episode: Episode,
    readings: StepReadings,
    index: HistoryIndex | None = None,
    symbol: int | None = None,
) -> str:
    """With how many of `symbol` each step showed."""

    def line(number: int) -> str:
        most = min(sizes_of(episode).changes, 5)
        words, _, view = steps.step_line(episode, readings[number], most, index).partition("\n")
        words += _mark(episode.verdicts.get(number))
        if symbol is not None:
            count = np.count_nonzero(episode.grid_at(number) == symbol)
            words += f" [{count} of {quoted(episode.world.glyphs, symbol)} in view]"
        return f"{words}\n{view}" if view else words

    lines = _paged(episode, readings, line)
    return "\n".join(lines) or f"No such steps. {episode.steps} have been played."


def _paged(episode: Episode, numbers: Iterable[int], line: Callable[[int], str]) -> list[str]:
    lines, room = list[str](), sizes_of(episode).page - 100
    for number in numbers:
        text = line(number)
        if (room := room - max(len(text) + 1, _SHORTEST_LINE)) < 0 and lines:
            return [*lines, f"[go on with first={number}]"]
        lines.append(text)
    return lines


def _scene_line(episode: Episode, index: HistoryIndex, number: int) -> str:
    """The symbols that were seen least often tell scenes apart best."""
    scene = index.arrivals[number]
    rarest = sorted(scene.symbols, key=lambda symbol: (len(index.sightings[symbol]), symbol))
    held = "".join(episode.world.glyphs[symbol] for symbol in rarest[:_GLYPHS_TOLD])
    return (
        f"scene {scene.number}: first {steps.step_head(episode, number) if number else '#0'}, "
        f"last #{scene.last}, visits {scene.visits}, glyphs '{held}'"
    )


def _mark(verdict: StepJudged | None) -> str:
    if not verdict or not verdict.missed:
        return ""
    if verdict.predicted_by == "player":
        return " [not as expected]"
    return " [missed by the learned rules]" if by_learned_rules(verdict) else " [missed]"
