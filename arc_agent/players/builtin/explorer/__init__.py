"""Where the rules offer nothing: a graph of the states seen, and the best untried action."""

from arc_agent.players.builtin.explorer.choice import Explorer

__all__ = ["Explorer"]
