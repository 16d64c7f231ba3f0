"""The tools of the control, which has no world model and must not read a word about one.

Each is an ordinary tool with a description of its own and only some of its arguments. The arguments
are listed here by name, so one that an ordinary tool gains does not reach the control by accident.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, get_args

from pydantic import Field, create_model

from arc_agent.context import EpisodeContext
from arc_agent.tools.definition import Arguments, Tool, ToolResult
from arc_agent.tools.inspect import FRAME_VIEWS
from events.types import ActionsCommitted

_WORLD_MODEL_VIEWS = ("state", "prediction", "rules", "code")
_NOTES = (
    "Write notes.md whole (`text`), patch it (`edits`) or add to it (`append`). A fresh "
    "conversation keeps only it and helpers.py."
)
_COMMIT = (
    "The only way to act: give `actions`, or `plan` to go on with the last commit. The queue ends "
    "early at a level-up, a death or a RESET."
)
_PYTHON = (
    "Run Python on the history. Variables last unless a reply says so, and nothing acts. "
    "In scope: np, Action, `grid` (now), `timeline` (per step: .action .grid .frames "
    ".level .dead), objects(grid, ignore=None) (each has .colour .x .y .width .height .size .cells "
    ".centre), changes(a, b), read_board() (its letters, as board[x, y]), show(grid). Prints and a "
    "last expression's value come back."
)


def control_tools(ordinary: Mapping[str, Tool]) -> list[Tool]:
    rest = Field(None, description="What the last commit left unplayed.")
    return [
        _narrowed(ordinary["write_notes"], _NOTES, "text", "edits", "append"),
        _narrowed(
            ordinary["commit_actions"],
            _COMMIT,
            *("actions", "first", "note"),
            plan=(Literal["rest"] | None, rest),
        ),
        _narrowed(
            ordinary["inspect"],
            "Look at a frame, or at your notes. Costs no action.",
            *("step", "frame", "crop", "against", "tile", "offset"),
            view=_frame_views(ordinary["inspect"]),
        ),
        ordinary["read_history"],
        replace(ordinary["run_python"], description=_PYTHON),
    ]


def _narrowed(tool: Tool, description: str, *kept: str, **changed: Any) -> Tool:
    fields: dict[str, Any] = {
        name: changed.get(name) or (field.annotation, field)
        for name, field in tool.arguments.model_fields.items()
        if name in (*kept, *changed)
    }

    async def handler(context: EpisodeContext, given: Arguments) -> ToolResult | ActionsCommitted:
        return await tool.handler(context, tool.arguments().model_copy(update=dict(given)))

    arguments = create_model(tool.arguments.__name__, __base__=Arguments, **fields)
    return replace(tool, description=description, arguments=arguments, handler=handler)


def _frame_views(inspect: Tool) -> tuple[Any, Any]:
    field = inspect.arguments.model_fields["view"]
    views = tuple(view for view in get_args(field.annotation) if view not in _WORLD_MODEL_VIEWS)
    return Literal[views], Field(field.default, description=FRAME_VIEWS)
