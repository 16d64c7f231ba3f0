"""The tools as a short context lists them. Each still takes all of its arguments."""

from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]
# A description and the arguments that are listed. The control reads those of its own tools too.
_LISTED = {
    "write_code": (
        "Write world_model.py whole, test it and search it. `commit` plays the plan found.",
        ("source", "commit"),
    ),
    "write_notes": (
        "Write notes.md whole, or add to it. It outlasts this conversation.",
        ("text", "append"),
    ),
    "run_backtest": ("Test the model against all history.", ()),
    "run_bfs": (
        'Search for a plan. `goal` is Python over the board `state`, such as "D" not in state.',
        ("goal",),
    ),
    "find_experiment": ("Find actions that test what is not known.", ()),
    "commit_actions": (
        'Act: give `actions`, where "X*3" repeats X, or a `plan` that a reply named.',
        ("actions", "plan"),
    ),
    "inspect": (
        "Look at a step's frame. `crop` is [x, y, width, height].",
        ("view", "step", "crop", "offset"),
    ),
    "read_history": (
        "Tell earlier steps, or list the scenes seen. `glyph` finds where it came or went.",
        ("first", "last", "scenes", "glyph"),
    ),
    "run_python": (
        "Run Python, with np, `grid` (now, [y, x]) and `timeline` (per step: .action .grid).",
        ("code",),
    ),
}
_RARE_VIEWS = ("tiles", "animation", "state", "prediction")


def shortened(specifications: Iterable[Json]) -> tuple[Json, ...]:
    """A user's own tools stay as they are."""
    return tuple(_short(tool) if tool["name"] in _LISTED else tool for tool in specifications)


def _short(tool: Json) -> Json:
    description, kept = _LISTED[tool["name"]]
    given = tool["input_schema"]["properties"]
    if not given.keys() >= set(kept):
        return tool
    schema = {"properties": {name: _bare(given[name]) for name in kept}, "type": "object"}
    return {"name": tool["name"], "description": description, "input_schema": schema}


def _bare(schema: Json) -> Json:
    bare: Json = {key: schema[key] for key in ("type", "const") if key in schema}
    if "enum" in schema:
        bare["enum"] = [value for value in schema["enum"] if value not in _RARE_VIEWS]
    return bare | ({"items": _bare(schema["items"])} if "items" in schema else {})
