"""Finds the tools. The providers, MCP, `arc-schema tool` and the manual list them from here."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from arc_agent import tools
from arc_agent.prompts.small_tools import shortened
from arc_agent.tools.control import control_tools
from arc_agent.tools.definition import Tool, ToolError
from arc_agent.tools.schemas import input_schema
from arc_agent.tools.user_tools import load_tool
from events.values import Policy

# Only an external player has this tool, and `players/external.py` answers it.
GIVE_UP = "give_up"


@cache
def all_tools() -> dict[str, Tool]:
    names = [module.name for module in pkgutil.iter_modules(tools.__path__, f"{tools.__name__}.")]
    values = [value for name in names for value in vars(import_module(name)).values()]
    found = [value for value in values if isinstance(value, Tool)]
    return {tool.name: tool for tool in sorted(found, key=lambda tool: (tool.order, tool.name))}


@cache
def _control_tools() -> list[Tool]:
    return control_tools(all_tools())


def tools_under(policy: Policy) -> dict[str, Tool]:
    ours = all_tools().values() if policy.world_model else _control_tools()
    kept = [
        tool
        for tool in ours
        if tool.name not in policy.removed_tools and (policy.planner or not tool.needs_planner)
    ]
    added = [load_tool(code.name).definition for code in policy.extra_tools]
    return {tool.name: tool for tool in (*kept, *added)}


def find_tool(name: str, policy: Policy) -> Tool:
    offered = tools_under(policy)
    if name not in offered:
        raise ToolError(f"there is no tool {name[:60]!r}; there are: {', '.join(offered)}")
    return offered[name]


def phase_of(name: str) -> str:
    return tool.phase if (tool := all_tools().get(name)) else "verifying"


def specifications(policy: Policy) -> tuple[dict[str, Any], ...]:
    found = tuple(
        {
            "name": name,
            "description": tool.description,
            "input_schema": input_schema(tool.arguments),
        }
        for name, tool in tools_under(policy).items()
    )
    return shortened(found) if policy.small else found
