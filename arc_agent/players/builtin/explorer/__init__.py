"""Where there is no theory: a graph of the states seen, and the most promising untried action."""

from arc_agent.players.builtin.explorer.choice import Explorer

__all__ = ["Explorer"]
