"""Weighs each untried edge against the walk to it, and takes the first step of the best."""

from collections.abc import Sequence

import numpy as np

from arc_agent.players.builtin.explorer.appraisal import appraise
from arc_agent.players.builtin.explorer.experience import Experience, Sight
from arc_agent.players.builtin.explorer.graph import Graph, Node
from arc_agent.players.builtin.explorer.table import Floats, Ids
from arc_agent.players.builtin.history import History, Transition
from events.actions import CLICK_ID, RESET, RESET_ID, Action
from events.frames import SIDE

# An edge's worth is divided by this plus the length of the walk to it.
COST_OF_A_TRY = 2.0

Roads = list[list[tuple[int, int]]]
"""For each node, the (target, edge) pairs that leave it."""


class Explorer:
    def __init__(self, history: History, seed: int) -> None:
        self._history, self._seed = history, seed
        self._sights: list[Sight] = []
        self._experience = Experience((), seed)

    def observe(self, seen: Transition | None, legal: Sequence[int]) -> None:
        """Call after each step that the history takes in."""
        history = self._history
        self._sights.append(Sight(seen, history.grid, history.level, legal))
        if history.bars == self._experience.bars:
            self._experience.observe(self._sights[-1])
            return
        # A bar that is newly masked merges states, so everything is counted again.
        self._experience = Experience(history.bars, self._seed)
        for sight in self._sights:
            self._experience.observe(sight)

    def choose(self, may_reset: bool) -> Action:
        here, legal = self._experience.here, self._sights[-1].legal
        action = _best_step(self._experience, here, may_reset) if here else None
        if action and (action == RESET or action.id in legal):
            return action
        # With nothing left to try, what matters must be something that no frame shows.
        dice = np.random.default_rng([abs(self._seed), len(self._sights)])
        key = int(dice.choice([key for key in legal if key != RESET_ID] or [RESET_ID]))
        return (
            Action(key, *dice.integers(SIDE, size=2).tolist()) if key == CLICK_ID else Action(key)
        )


def _best_step(experience: Experience, here: Node, may_reset: bool) -> Action | None:
    graph, clock = experience.graph, experience.clock
    if not graph.actions:
        return None
    values, targets = appraise(experience)
    sources = graph.edges["source"]
    own = np.fromiter(here.edges.values(), np.int64)
    if len(own) and values[own].max() / COST_OF_A_TRY > values.max() / (COST_OF_A_TRY + 1):
        return graph.actions[int(own[values[own].argmax()])]
    roads = _roads(graph, targets)
    distance, first_edge = _walks(roads, here.number, clock.actions_left)
    if may_reset and experience.start:
        anew = _walks(roads, experience.start.number, clock.actions_after_reset)[0] + 1
        first_edge[anew < distance] = -1
        distance = np.minimum(distance, anew)
    best = int((values / (COST_OF_A_TRY + distance[sources])).argmax())
    if values[best] == 0 or distance[sources[best]] == np.inf:
        return None
    edge = best if sources[best] == here.number else int(first_edge[sources[best]])
    return RESET if edge < 0 else graph.actions[edge]


def _roads(graph: Graph, targets: Ids) -> Roads:
    """Those that have been walked come before those that are only foreseen."""
    roads: Roads = [[] for _ in graph.nodes]
    sources = graph.edges["source"]
    usable = np.flatnonzero((targets >= 0) & (targets != sources))
    usable = usable[np.argsort(graph.edges["tries"][usable] == 0, kind="stable")]
    for edge, source, target in np.array([usable, sources[usable], targets[usable]]).T.tolist():
        roads[source].append((target, edge))
    return roads


def _walks(roads: Roads, start: int, limit: float) -> tuple[Floats, Ids]:
    """Each node's distance, and the first edge on the way to it. One action is kept for the try."""
    distance, first_edge = [np.inf] * len(roads), [-1] * len(roads)
    distance[start], queue = 0, [start]
    for node in queue:
        if distance[node] + 2 > limit:
            break
        for target, edge in roads[node]:
            if distance[target] == np.inf:
                distance[target] = distance[node] + 1
                first_edge[target] = edge if node == start else first_edge[node]
                queue.append(target)
    return np.array(distance, dtype=float), np.array(first_edge)
