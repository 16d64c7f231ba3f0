"""Plans in the learned rules: to a candidate goal, or else to something that has not been seen."""

from arc_agent.players.builtin.planning.choice import choose_plan
from arc_agent.players.builtin.planning.memory import Memory
from arc_agent.players.builtin.planning.search import Route

__all__ = ["Memory", "Route", "choose_plan"]
