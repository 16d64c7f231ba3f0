"""Describes the tools in the way that MCP clients need."""

import json
from typing import Any

from mcp import types

# Clients ask their user before a tool that may destroy something. The log keeps every revision
# and every step, so these only add. Tools of the user's own are not vouched for.
_READING = ("inspect", "read_history", "run_backtest")
_ADDING = (
    *("write_code", "write_notes", "run_bfs", "find_experiment", "run_python", "commit_actions"),
)
_IN_WORDS = {
    "default": "By default {}.",
    "minimum": "At least {}.",
    "exclusiveMinimum": "Above {}.",
    "exclusiveMaximum": "Below {}.",
    "minItems": "Length at least {}.",
    "minLength": "Length at least {}.",
    "maxItems": "Length at most {}.",
}


def mcp_tool(specification: dict[str, Any]) -> types.Tool:
    name, annotations = specification["name"], None
    if name in (*_READING, *_ADDING, "give_up"):
        annotations = types.ToolAnnotations(
            read_only_hint=name in _READING,
            destructive_hint=name == "give_up",
            open_world_hint=False,
        )
    return types.Tool(
        name=name,
        description=specification["description"],
        input_schema=_spelled_out(specification["input_schema"]),
        annotations=annotations,
    )


def _spelled_out(schema: dict[str, Any]) -> dict[str, Any]:
    """Codex drops defaults and bounds from a schema, so the descriptions repeat them."""
    result = dict(schema)
    facts = [
        text.format(json.dumps(schema[key])) for key, text in _IN_WORDS.items() if key in schema
    ]
    if facts:
        result["description"] = " ".join(filter(None, [schema.get("description"), *facts]))
    if "properties" in schema:
        parts = schema["properties"].items()
        result["properties"] = {name: _spelled_out(part) for name, part in parts}
    if isinstance(schema.get("items"), dict):
        result["items"] = _spelled_out(schema["items"])
    if "anyOf" in schema:
        result["anyOf"] = [_spelled_out(part) for part in schema["anyOf"]]
    return result
