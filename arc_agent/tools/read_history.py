"""The tool that describes earlier steps."""

import asyncio

from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.readings import StepReadings
from arc_agent.text import steps
from arc_agent.text.paging import MAX_CHARACTERS
from arc_agent.tools.definition import (
    Arguments,
    Count,
    Positive,
    ToolResult,
    tool,
)
from events.backtests import EXPECTATION_FAILED, Check
from events.episode import Episode

_RECENT_STEPS = 20


class ReadHistory(Arguments):
    first: Count | None = None
    last: Count | None = None
    level: Positive | None = Field(None, description="Counted from 1.")


@tool(order=80)
async def read_history(context: EpisodeContext, arguments: ReadHistory) -> ToolResult:
    """Steps, told as changes by object. By default the last 20."""
    return ToolResult(await history_text(context, arguments))


async def history_text(context: EpisodeContext, arguments: ReadHistory) -> str:
    episode = context.episode
    last = episode.steps if arguments.last is None else min(arguments.last, episode.steps)
    recent = 1 if arguments.level else max(last - _RECENT_STEPS + 1, 1)
    first = recent if arguments.first is None else max(arguments.first, 1)
    numbers = [
        number
        for number in range(first, last + 1)
        if arguments.level in (None, episode.timeline[number - 1].level + 1)
    ]
    return await asyncio.to_thread(told_steps, episode, await context.sandboxes.read_steps(numbers))


def told_steps(episode: Episode, readings: StepReadings) -> str:
    lines, size = [], 0
    for number, reading in readings.items():
        verdict = episode.verdicts.get(number)
        line = steps.step_line(episode, reading) + _mark(verdict.check if verdict else None)
        if (size := size + len(line) + 1) > MAX_CHARACTERS - 100:
            lines.append(f"[go on with first={number}]")
            break
        lines.append(line)
    return "\n".join(lines) or f"No such steps. {episode.steps} have been played."


def _mark(check: Check | None) -> str:
    if not check or not check.mismatch:
        return ""
    return " [not as expected]" if EXPECTATION_FAILED in check.mismatch.causes else " [missed]"
