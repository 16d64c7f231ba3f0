"""The tool that saves the player's notes."""

from arc_agent.context import EpisodeContext
from arc_agent.tools.definition import (
    Arguments,
    Text,
    ToolError,
    ToolResult,
    tool,
)
from arc_agent.tools.edits import Edit, patched
from events.types import (
    NotesRevised,
)


class WriteNotes(Arguments):
    text: Text | None = None
    edits: list[Edit] = []
    append: Text = ""


@tool(order=20)
async def write_notes(context: EpisodeContext, arguments: WriteNotes) -> ToolResult:
    """Write, patch or add to notes.md. A fresh conversation keeps only your files."""
    episode = context.episode
    if arguments.text is None and not arguments.edits and not arguments.append:
        raise ToolError("give text, edits or append")
    text = episode.notes if arguments.text is None else arguments.text
    if arguments.append:
        text = f"{text.rstrip()}\n{arguments.append}".lstrip()
    text = patched(text, arguments.edits)
    return ToolResult(f"Notes saved: {len(text):,} characters.", (NotesRevised(text=text),))
