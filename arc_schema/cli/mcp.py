"""The `mcp` command."""

import asyncio
from typing import Annotated

from typer import Argument

from arc_schema.cli import options as o


def mcp(
    run: o.RunFolder, game: Annotated[str, Argument(metavar="GAME", help="ID[@attempt].")]
) -> None:
    """Serve a live game's tools over MCP, on stdio."""
    from arc_schema.control.mcp_server import serve

    asyncio.run(serve(run, game))
