"""Reaching a live run from outside: steering, tool calls and MCP."""
