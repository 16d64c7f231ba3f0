"""The MCP server's handlers."""

import asyncio
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from arc_common.errors import BadInput, NotLive
from arc_common.sockets.client import Json
from arc_schema.control.mcp_server.calls import Calls
from arc_schema.control.mcp_server.listing import mcp_tool

# This is one line, as Codex shows no more, and it is true under every policy.
INSTRUCTIONS = (
    "These tools play a grid game in which every action counts. Call inspect first: your first "
    "result comes with the instructions, any earlier notes and the present frame."
)
_WHERE_TO_BEGIN = "Begin with inspect: it shows the present frame, and anything saved earlier."
_CHECK_SECONDS = 0.5


async def serve(run: Path, game: str) -> None:
    calls = Calls(run, game)
    # A wrong game is refused now, unless the run is too slow to say so.
    with suppress(TimeoutError, NotLive):
        await asyncio.wait_for(calls.describe(), _CHECK_SECONDS)
    server = make_server(calls)
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, options)


def make_server(calls: Calls) -> Server[Any]:
    listed_a_guess, changes = False, InMemorySubscriptionBus()

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        nonlocal listed_a_guess
        described = await _described(calls)
        listed_a_guess = described is None
        return types.ListToolsResult(tools=[*map(mcp_tool, (described or _by_default())["tools"])])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if listed_a_guess and await _described(calls):
            # From 2026-07-28, the protocol sends such notices only to a client that listens.
            await changes.publish(ToolsListChanged())
            await context.session.send_tool_list_changed()
        return await calls.call(params.name, params.arguments, context.session.report_progress)

    async def list_prompts(context: Any, params: Any) -> types.ListPromptsResult:
        play = types.Prompt(name="play", description="Play the game.")
        return types.ListPromptsResult(prompts=[play])

    async def get_prompt(context: Any, params: Any) -> types.GetPromptResult:
        described = await _described(calls) or _by_default()
        content = types.TextContent(text=f"{described['system']}\n{_WHERE_TO_BEGIN}")
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    return Server(
        "arc-schema",
        version=version("arc-schema"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=ListenHandler(changes),
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


async def _described(calls: Calls) -> Json | None:
    try:
        return await calls.describe()
    except BadInput:
        return None


def _by_default() -> Json:
    """Return the prompt and the tools of a run with the default config."""
    # These imports are slow, and only a server that starts before its run needs them.
    from arc_agent.players.external import external_tools
    from arc_agent.prompts.system import system_prompt
    from events.values import Policy

    return {"system": system_prompt(Policy()), "tools": external_tools(Policy())}
