"""The tool that describes earlier steps."""

import asyncio

from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.text import steps
from arc_agent.text.letter_steps import letter_step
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
    return ToolResult(await asyncio.to_thread(history_text, context.episode, arguments))


def history_text(episode: Episode, arguments: ReadHistory) -> str:
    last = episode.steps if arguments.last is None else min(arguments.last, episode.steps)
    recent = 1 if arguments.level else max(last - _RECENT_STEPS + 1, 1)
    numbers = [
        number
        for number in range(
            recent if arguments.first is None else max(arguments.first, 1), last + 1
        )
        if arguments.level in (None, episode.timeline[number - 1].level + 1)
    ]
    lines, size = [], 0
    for number in numbers:
        verdict = episode.verdicts.get(number)
        line = steps.step_line(episode, number, letters=letter_step(episode, number))
        line += _mark(verdict.check if verdict else None)
        if (size := size + len(line) + 1) > MAX_CHARACTERS - 100:
            lines.append(f"[go on with first={number}]")
            break
        lines.append(line)
    return "\n".join(lines) or f"No such steps. {episode.steps} have been played."


def _mark(check: Check | None) -> str:
    if not check or not check.mismatch:
        return ""
    return " [not as expected]" if EXPECTATION_FAILED in check.mismatch.causes else " [missed]"
