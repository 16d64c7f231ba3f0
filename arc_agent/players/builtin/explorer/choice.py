"""Weighs each untried edge against the walk to it, and takes the first step of the best."""

import numpy as np

from arc_agent.players.builtin.explorer.appraisal import appraise
from arc_agent.players.builtin.explorer.experience import Experience
from arc_agent.players.builtin.explorer.graph import Graph, Node
from arc_agent.players.builtin.explorer.table import Floats, Ids
from arc_agent.players.builtin.history import History
from events.actions import RESET, RESET_ID, Action

# An edge's worth is divided by this plus the length of the walk to it.
COST_OF_A_TRY = 2.0

Roads = list[list[tuple[int, int]]]
"""For each node, the (target, edge) pairs that leave it."""


class Explorer:
    """It takes the history in only when it is asked, since the rules alone play many games."""

    def __init__(self, history: History, seed: int) -> None:
        self._history, self._seed = history, seed
        self._experience, self._seen = Experience(history, seed), 0
        self._masked: dict[int, int] = {}

    def choose(self, may_reset: bool) -> Action | None:
        """The first step towards the best untried action, if any is left."""
        self._catch_up()
        here, clock = self._experience.here, self._history.clock
        allowance = clock.allowance if clock.binds else (np.inf, np.inf)
        action = _best_step(self._experience, here, may_reset, *allowance) if here else None
        legal = (RESET_ID, *self._history.sights[-1].legal)
        return action if action and action.id in legal else None

    def _catch_up(self) -> None:
        history = self._history
        masked = {level: int(cells.sum()) for level, cells in history.bar_cells.items()}
        if any(masked.get(level, 0) != cells for level, cells in self._masked.items()):
            # A bar that is newly masked merges states, so everything is counted again.
            self._experience, self._seen = Experience(history, self._seed), 0
        for sight in history.sights[self._seen :]:
            self._experience.observe(sight)
            self._masked[sight.level] = masked.get(sight.level, 0)
        self._seen = len(history.sights)


def _best_step(
    experience: Experience, here: Node, may_reset: bool, left: float, full: float
) -> Action | None:
    graph = experience.graph
    if not graph.actions:
        return None
    values, targets = appraise(experience)
    sources = graph.edges["source"]
    own = np.fromiter(here.edges.values(), np.int64)
    if len(own) and values[own].max() / COST_OF_A_TRY > values.max() / (COST_OF_A_TRY + 1):
        return graph.actions[int(own[values[own].argmax()])]
    roads = _roads(graph, targets)
    distance, first_edge = _walks(roads, here.number, left)
    if may_reset and experience.start:
        anew = _walks(roads, experience.start.number, full)[0] + 1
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
