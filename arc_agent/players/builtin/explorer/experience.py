"""Folds each step into the level's graph, and into what is known of actions in any level."""

from collections.abc import Hashable, Sequence

import numpy as np

from arc_agent.players.builtin.explorer.graph import FATAL, UNKNOWN, Graph, Node
from arc_agent.players.builtin.explorer.measures import Layout
from arc_agent.players.builtin.explorer.motion import Motion
from arc_agent.players.builtin.explorer.progress import Progress
from arc_agent.players.builtin.explorer.recall import Recall
from arc_agent.players.builtin.explorer.scene import Scene, frame_hash
from arc_agent.players.builtin.explorer.tally import Features, Tally
from arc_agent.players.builtin.history import History, Sight, Transition
from events.actions import RESET_ID, Action
from events.frames import Grid
from worldmodel.perception import Object

RECENT_STATES = 40


class Experience:
    """The tallies count first tries of edges.

    `effects`: did the frame change? `discoveries`: was an unforeseen state new?
    `foresight`: did a foreseen state come? `visits`: how often was an aim met?
    """

    def __init__(self, history: History, seed: int) -> None:
        self._history, self._seed = history, seed
        self._features, self._motion, self.progress = Features(), Motion(history.world), Progress()
        self.effects, self.discoveries, self.foresight = Tally(), Tally(), Tally()
        self.visits = Tally()
        self.here: Node | None = None
        self._open_level(0)

    def _open_level(self, level: int) -> None:
        self.progress.open_level()
        self.graph = Graph(level, self._features, self._motion, self.progress, self._seed)
        self.recall = Recall(self.graph)
        self.start: Node | None = None

    def observe(self, sight: Sight) -> None:
        seen, source, self.here = sight.transition, self.here, None
        if sight.level != self.graph.level:
            if seen:
                final = Scene(self._history.without_bars(seen.after, self.graph.level))
                self.progress.clear_level(Layout(final).measures({}))
            self._open_level(sight.level)
            seen = None
        if sight.grid is None:
            return
        if seen and source:
            if not seen.ran_out:
                self._follow(source, seen, sight.legal)
                return
            if (edge := source.edges.get(seen.action)) is not None:
                self.graph.edges.set(edge, timeouts=self.graph.edges["timeouts"][edge] + 1)
        if not (seen and seen.died):
            self.here = self._arrive(sight.grid, sight.legal)
            self.start = self.start or self.here

    def _follow(self, source: Node, seen: Transition, legal: Sequence[int]) -> None:
        edges, edge = self.graph.edges, source.edges.get(seen.action)
        known = len(self.graph.nodes)
        foreseen = UNKNOWN if edge is None else int(self.recall.foresee(np.array([edge]))[0])
        if not seen.died:
            self.here = self._arrive(seen.after, legal, source, seen.action)
        if edge is None:
            return
        target = self.here.number if self.here else FATAL
        if edges["tries"][edge] == 0:
            self._count(edge, target, foreseen, is_new=target >= known)
        edges.set(edge, tries=edges["tries"][edge] + 1, target=target)
        if self.here and self.here is not source:
            self.recall.remember(source, edge, self.here)
            if seen.action.x is not None:
                self.progress.note_change(edges["exact"][edge], source.prospect, self.here.prospect)

    def _count(self, edge: int, target: int, foreseen: int, is_new: bool) -> None:
        edges = self.graph.edges
        changed = target not in (FATAL, edges["source"][edge])
        self.progress.spend(edges["prospect"][edge])
        for column in ("broad", "narrow", "exact", "context"):
            self.effects.count(edges[column][edge], changed)
        if edges["aim"][edge] == edges["exact"][edge]:
            self.visits.count(edges["aim"][edge])
        if foreseen != UNKNOWN:
            self.foresight.count(edges["broad"][edge], not is_new)
        elif changed:
            for column in ("broad", "narrow", "sequel"):
                self.discoveries.count(edges[column][edge], is_new)

    def _arrive(
        self,
        grid: Grid,
        legal: Sequence[int],
        source: Node | None = None,
        action: Action | None = None,
    ) -> Node:
        grid = self._history.without_bars(grid, self.graph.level)
        code = frame_hash(grid)
        node = self.graph.by_hash.get(code)
        scene = node.scene if node else Scene(grid)
        shifts = [self._motion.shift(key) for key in self._motion.keys]
        movers = self._movers(scene, source, action)
        if node is None:
            layout = Layout(scene)
            prospect = self.progress.prospect(layout.measures({}))
            self.progress.reach(prospect, source.prospect if source else None)
            cause = self._cause(source, action)
            node = Node(len(self.graph.nodes), code, scene, layout, prospect, movers, cause)
            clicks = [key for key in legal if key in self._history.world.positional_ids]
            self.graph.add(node, [key for key in legal if key not in (RESET_ID, *clicks)], clicks)
            self.recall.add(node)
            self.visits.count(self.graph.pose_id(node.pose))
        else:
            self._look_again(node, movers)
        if shifts != [self._motion.shift(key) for key in self._motion.keys]:
            for other in self.graph.nodes[-RECENT_STATES:]:
                self._look_again(other, self._motion.movers(other.scene, None, []))
        return node

    def _look_again(self, node: Node, movers: list[Object]) -> None:
        if movers and not node.movers:
            node.movers = movers
            self.visits.count(self.graph.pose_id(node.pose))
        self.graph.describe_keys(node)

    def _cause(self, source: Node | None, action: Action | None) -> Hashable:
        if source is None or action is None or action not in source.edges:
            return None
        return int(
            self.graph.edges["broad" if action.x is None else "narrow"][source.edges[action]]
        )

    def _movers(self, scene: Scene, source: Node | None, action: Action | None) -> list[Object]:
        if source is None or action is None:
            return self._motion.movers(scene, None, [])
        if action.id in self._motion.keys:
            return self._motion.learn(action.id, source.scene, source.movers, scene)
        return self._motion.movers(scene, source.scene, source.movers)
