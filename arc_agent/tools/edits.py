"""The patches that write_code and write_notes take."""

from collections.abc import Sequence

from pydantic import Field

from arc_agent.tools.definition import (
    MAX_TEXT,
    Arguments,
    Text,
    ToolError,
)


class Edit(Arguments):
    old: Text = Field(min_length=1, description="Text that occurs exactly once.")
    new: Text


def patched(text: str, edits: Sequence[Edit]) -> str:
    for number, edit in enumerate(edits, 1):
        if (count := text.count(edit.old)) != 1:
            raise ToolError(
                f"nothing was changed: `old` of edit {number} occurs {count} times, and must occur "
                "once. inspect shows the code and the notes"
            )
        text = text.replace(edit.old, edit.new)
    if len(text) > MAX_TEXT:
        raise ToolError(f"nothing was changed: the file would pass {MAX_TEXT:,} characters")
    return text
