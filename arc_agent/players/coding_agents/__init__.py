"""Claude Code and Codex as players: the harness starts them, and gives them only its tools."""
