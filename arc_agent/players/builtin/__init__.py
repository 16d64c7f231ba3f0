"""The deliberator that needs no model and no key, and knows no game."""

from arc_agent.players.builtin.deliberator import Builtin

__all__ = ["Builtin"]
