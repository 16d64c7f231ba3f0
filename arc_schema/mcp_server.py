"""`arc-schema mcp`: a live game's tools, over MCP on stdio."""

import asyncio
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from arc_agent.prompts.system import system_prompt
from arc_agent.tools.registry import specifications
from arc_common.errors import BadInput
from arc_schema import tool_client
from events.values import Policy

_LARGEST_ANSWER = 16 * 2**20
_WHERE_TO_BEGIN = "Begin with inspect: it shows the present frame, and any earlier notes and code."


async def serve(run: Path, game: str) -> None:
    """It may start before the run does: each call finds the run anew."""
    try:
        page = await _call(run, tool_client.request(game, None))
    except tool_client.NoAnswer as error:
        if Path(tool_client.address(run)).exists():
            raise BadInput(str(error)) from None
        page = {}
    prompt = page.get("system") or system_prompt(Policy())
    present = page["text"] if "system" in page else _WHERE_TO_BEGIN
    tools = [types.Tool(**tool) for tool in page.get("tools") or specifications(Policy())]
    instructions = f"{prompt}\n{present}"

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            answer = await _call(run, tool_client.request(game, params.name, params.arguments))
        except tool_client.NoAnswer as error:
            answer = {"text": str(error), "is_error": True}
        content: list[types.ContentBlock] = [types.TextContent(text=answer["text"])]
        if answer.get("image"):
            content.append(types.ImageContent(data=answer["image"], mime_type="image/png"))
        return types.CallToolResult(content=content, is_error=answer["is_error"])

    # Some clients cut a server's instructions short, or ignore them, so they are a prompt too.
    async def list_prompts(context: Any, params: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[types.Prompt(name="play", description="Play the game.")]
        )

    async def get_prompt(context: Any, params: Any) -> types.GetPromptResult:
        content = types.TextContent(text=f"{prompt}\n{_WHERE_TO_BEGIN}")
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    server = Server(
        "arc-schema",
        version=version("arc-schema"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


async def _call(run: Path, request: bytes) -> tool_client.Answer:
    try:
        reader, writer = await asyncio.open_unix_connection(
            tool_client.address(run), limit=_LARGEST_ANSWER
        )
    except OSError:
        raise tool_client.not_live(run) from None
    with closing(writer):
        try:
            writer.write(request)
            line = await reader.readline()
        except OSError:
            line = b""
    return tool_client.answer(line, run)
