"""The socket through which a coding agent's MCP server reaches its episode.

The run's own socket is on the driver's node, and its path may name the game.
"""

import asyncio
import secrets
from functools import partial
from pathlib import Path
from typing import Any

from arc_agent.context import EpisodeContext
from arc_agent.inbox import ExternalAnswer, ExternalCall, unavailable
from arc_agent.tool_server import ToolRequest, serving_tools
from arc_agent.tools.registry import specifications
from arc_common.sockets.server import listening
from arc_common.tool_socket import SOCKET_NAME


async def open_endpoint(context: EpisodeContext) -> Path:
    """Serve the present player until the episode ends. Return the private folder of the socket."""
    cleanup = context.cleanup
    listener = cleanup.enter_context(listening(SOCKET_NAME))
    forward = partial(_forward, context, context.episode.model)
    await cleanup.enter_async_context(serving_tools(listener, forward))
    # The server waits for its open calls as it closes, and nobody else would answer them.
    cleanup.callback(context.inbox.close, context.episode)
    return Path(listener.getsockname()).parent


async def _forward(
    context: EpisodeContext, player: str, request: ToolRequest, hung_up: asyncio.Future[Any]
) -> ExternalAnswer:
    episode, inbox = context.episode, context.inbox
    if request.describe:
        return ExternalAnswer("", system="", tools=specifications(episode.policy))
    if episode.ending or episode.model != player:
        return unavailable(episode)
    call = ExternalCall.made_now(episode, f"call_{secrets.token_hex(6)}", request.call)
    answer = inbox.submit(call)
    await asyncio.wait([answer, hung_up], return_when=asyncio.FIRST_COMPLETED)
    inbox.withdraw(call.id)
    return await answer
