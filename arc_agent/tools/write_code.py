"""The tool that saves a revision of the world model."""

from arc_agent.context import EpisodeContext
from arc_agent.text import backtests
from arc_agent.tools.definition import (
    Arguments,
    Text,
    ToolError,
    ToolResult,
    tool,
)
from arc_agent.tools.edits import Edit, patched
from events.types import (
    CodeRevised,
    WorldModelBacktested,
)


class WriteCode(Arguments):
    source: Text | None = None
    edits: list[Edit] = []


@tool(order=10)
async def write_code(context: EpisodeContext, arguments: WriteCode) -> ToolResult:
    """Write world_model.py whole (`source`) or patch it (`edits`). Answers with the backtest."""
    episode, sandboxes = context.episode, context.sandboxes
    if arguments.source is None and not arguments.edits:
        raise ToolError("give source or edits")
    source = patched(
        episode.source or "" if arguments.source is None else arguments.source, arguments.edits
    )
    revision, report = episode.revision + 1, await sandboxes.backtest(draft=source)
    return ToolResult(
        f"Revision {revision} saved. {backtests.backtest(episode, report, misses=2)}",
        effects=(
            CodeRevised(revision=revision, source=source),
            WorldModelBacktested(revision=revision, step=episode.steps, report=report),
        ),
        is_error=not report.loaded,
    )
