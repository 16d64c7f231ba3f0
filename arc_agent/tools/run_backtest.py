"""The tool that holds the world model to the whole history."""

from arc_agent.context import EpisodeContext
from arc_agent.text import backtests
from arc_agent.tools.definition import (
    Arguments,
    ToolError,
    ToolResult,
    tool,
)
from events.types import (
    WorldModelBacktested,
)


@tool(order=30)
async def run_backtest(context: EpisodeContext, arguments: Arguments) -> ToolResult:
    """Test the model against all history again, and show more misses."""
    episode, sandboxes = context.episode, context.sandboxes
    if episode.source is None:
        raise ToolError("there is no world_model.py yet: use write_code")
    report = await sandboxes.backtest()
    event = WorldModelBacktested(revision=episode.revision, step=episode.steps, report=report)
    return ToolResult(backtests.backtest(episode, report), (event,), is_error=not report.loaded)
