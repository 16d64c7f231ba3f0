"""What both ends of a socket for tool calls must agree on."""

# Released clients look for this name in a run's folder.
SOCKET_NAME = "door.sock"
MAX_REQUEST_BYTES = 4 * 2**20
TOO_LARGE = "a call may be 4 MB at most, and a file or a script 200,000 characters"
