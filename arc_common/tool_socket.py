"""The name by which callers find the socket for tool calls in a folder."""

SOCKET_NAME = "tools.sock"
