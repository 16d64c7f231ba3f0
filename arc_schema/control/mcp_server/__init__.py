"""`arc-schema mcp`: a live game's tools, over MCP on stdio."""

from arc_schema.control.mcp_server.server import serve

__all__ = ["serve"]
