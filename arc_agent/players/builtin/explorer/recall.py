"""Foresees which known state an untried edge leads to, from the changes that its like made."""

import numpy as np

from arc_agent.players.builtin.explorer.graph import UNKNOWN, Graph, Node
from arc_agent.players.builtin.explorer.table import Ids, Table


class Recall:
    """A change is the XOR of two frames' hashes. It is kept by the id of an edge's feature."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        # An XOR also undoes itself, so one cell and its former colour tell the direction.
        self._changes = Table("change", "cell", "colour")
        # The change from any pose to any other is the XOR of their codes.
        self._poses = Table("code")
        self._states = Table("hash")
        self._grids = np.zeros((0, 0), np.uint8)

    def add(self, node: Node) -> None:
        self._states.set(node.number, hash=node.hash)
        cells, (rows, width) = node.scene.grid.ravel(), self._grids.shape
        more = (node.number + 1) * (node.number == rows), max(len(cells) - width, 0)
        if any(more):
            self._grids = np.pad(self._grids, [(0, each) for each in more])
        self._grids[node.number, : len(cells)] = cells

    def remember(self, source: Node, edge: int, target: Node) -> None:
        edges, change = self._graph.edges, source.hash ^ target.hash
        before, after = self._grids[source.number], self._grids[target.number]
        cell = int((before != after).argmax())
        colour = int(before[cell])
        self._changes.set(edges["exact"][edge], change=change, cell=cell, colour=colour)
        origin, arrival = self._graph.pose_id(source.pose), self._graph.pose_id(target.pose)
        action = self._graph.actions[edge]
        if action.x is None and source.movers and origin != arrival:
            old, new = self._poses.get("code", np.array([origin, arrival])).tolist()
            old = old or (new ^ change if new else source.hash)
            self._poses.set(origin, code=old)
            self._poses.set(arrival, code=new or old ^ change)

    def foresee(self, which: Ids) -> Ids:
        """The node that each edge is expected to reach, or UNKNOWN."""
        edges, hashes = self._graph.edges, self._states["hash"]
        source, exact = edges["source"][which], edges["exact"][which]
        origin = self._poses.get("code", edges["origin"][which])
        aim = self._poses.get("code", edges["aim"][which])
        change = self._changes.get("change", exact)
        witness = self._grids[source, self._changes.get("cell", exact)]
        repeats = (change != 0) & (witness == self._changes.get("colour", exact))
        change = np.where(repeats, change, np.where((origin != 0) & (aim != 0), origin ^ aim, 0))
        expected, order = hashes[source] ^ change, hashes.argsort()
        found = order[np.searchsorted(hashes[order], expected).clip(max=len(order) - 1)]
        nodes: Ids = np.where((change != 0) & (hashes[found] == expected), found, UNKNOWN)
        return nodes
