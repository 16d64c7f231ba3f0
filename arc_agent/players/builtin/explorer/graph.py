"""One level's states, and every action worth a try in each, as a table of edges."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from arc_agent.players.builtin.explorer.measures import Layout
from arc_agent.players.builtin.explorer.motion import Motion, Pose, Shift, pose_of
from arc_agent.players.builtin.explorer.progress import Progress
from arc_agent.players.builtin.explorer.scene import Scene, Sort, sort_of
from arc_agent.players.builtin.explorer.table import Ids, Table
from arc_agent.players.builtin.explorer.tally import Features, Tally
from events.actions import Action
from worldmodel.perception import Object

UNKNOWN, FATAL = -1, -2
# The chance that an action changes the frame, before any has been tried.
KEY_PRIOR, BACKGROUND_PRIOR = 0.7, 0.1
BACKGROUND_CLICKS = 2
JITTER = 0.1


@dataclass
class Node:
    """`cause` describes the action that first led here."""

    number: int
    hash: int
    scene: Scene
    layout: Layout
    prospect: int
    movers: list[Object]
    cause: Hashable
    edges: dict[Action, int] = field(default_factory=dict)

    @property
    def pose(self) -> Pose:
        return pose_of(self.movers)


class Graph:
    """Most of an edge's columns are ids of features, by which like edges share what they learn.

    Column     For a key                          For a click
    broad      the key                            the thing's colour
    narrow     the colours in the movers' way     the thing's sort
    exact      the key and the movers' pose       the sort and the place
    context    all of those                       all of those, and the state's cause
    sequel     the key and the state's cause      the same as `context`
    origin     the pose                           none
    aim        the expected pose                  the same as `exact`

    `rarest` is the placement of a piece, in the state or expected, that the fewest states share.
    """

    def __init__(
        self, level: int, features: Features, motion: Motion, progress: Progress, seed: int
    ) -> None:
        self.level = level
        self.nodes: list[Node] = []
        self.by_hash: dict[int, Node] = {}
        self.actions: list[Action] = []
        self.edges = Table(
            *("source", "target", "tries", "timeouts", "prospect"),
            *("broad", "narrow", "exact", "context", "sequel", "origin", "aim", "rarest"),
            floats=("prior", "jitter"),
        )
        self._feature, self._motion, self._progress = features.id, motion, progress
        self._placement, self.placements = Features().id, Tally()
        self._dice = np.random.default_rng([abs(seed), level])

    def pose_id(self, pose: Pose) -> int:
        return self._feature(self.level, "pose", pose)

    def add(self, node: Node, keys: Sequence[int], clicks: Sequence[int]) -> None:
        self.nodes.append(node)
        self.by_hash[node.hash] = node
        first_edge = len(self.actions)
        placements = self._placement_ids(dict.fromkeys(node.scene.pieces, (0, 0)))
        for key in keys:
            self._new_edge(node, Action(key))
        for click in clicks:
            self._add_clicks(node, click)
        self.edges["rarest"][first_edge:] = self._rarest(placements)
        self.describe_keys(node)
        self.placements.count_all(placements)

    def describe_keys(self, node: Node) -> None:
        """By what is now known of motion."""
        feature, pose = self._feature, node.pose
        for action, edge in node.edges.items():
            if action.x is not None:
                break
            key, guess = action.id, self._motion.guess(action.id, node.scene, node.movers)
            exact = feature(self.level, key, pose or node.hash)
            aim = self.pose_id(guess.pose) if guess else exact
            if guess and aim != self.edges["aim"][edge]:
                prospect = self._progress.prospect(node.layout.measures(guess.shifts))
                rarest = self._rarest(self._placement_ids(guess.shifts))
                self.edges.set(edge, prospect=prospect, rarest=rarest)
            around = guess.ahead if guess else (key, node.scene.colours_around(node.movers))
            self.edges.set(
                edge,
                prior=KEY_PRIOR,
                broad=feature("key", key),
                narrow=feature("around", around),
                exact=exact,
                context=feature(exact, around),
                sequel=feature("key", key, node.cause),
                origin=self.pose_id(pose) if guess else 0,
                aim=aim,
            )

    def _placement_ids(self, shifts: Mapping[Object, Shift]) -> Ids:
        placed = ((sort_of(p), p.x + dx, p.y + dy) for p, (dx, dy) in shifts.items())
        return np.array([self._placement(*each) for each in placed], dtype=np.int64)

    def _rarest(self, placements: Ids) -> int:
        if not len(placements):
            return 0
        return int(placements[self.placements.trials(placements).argmin()])

    def _add_clicks(self, node: Node, click: int) -> None:
        for piece, crowd in node.scene.clickable():
            self._add_click(
                node, Action(click, *piece.centre), sort_of(piece), _salience(piece, crowd)
            )
        # In some games the place of a click matters, not what is there.
        for ground in node.scene.backgrounds:
            for run in self._dice.permutation(len(ground.shape))[:BACKGROUND_CLICKS]:
                dy, dx, length = ground.shape[run]
                cell = (ground.x + dx + int(self._dice.integers(length)), ground.y + dy)
                self._add_click(node, Action(click, *cell), (ground.colour, 0), BACKGROUND_PRIOR)

    def _add_click(self, node: Node, action: Action, sort: Sort, prior: float) -> None:
        feature = self._feature
        exact = feature(self.level, action, sort)
        context = feature(exact, node.cause)
        self.edges.set(
            self._new_edge(node, action),
            prior=prior,
            prospect=self._progress.after_repeating(exact, node.prospect),
            broad=feature("colour", action.id, sort[0]),
            narrow=feature("sort", action.id, sort),
            exact=exact,
            context=context,
            sequel=context,
            aim=exact,
        )

    def _new_edge(self, node: Node, action: Action) -> int:
        edge = node.edges[action] = len(self.actions)
        self.actions.append(action)
        jitter = 1 - JITTER * self._dice.random()
        self.edges.set(
            edge, source=node.number, target=UNKNOWN, prospect=node.prospect, jitter=jitter
        )
        return edge


def _salience(thing: Object, crowd: int) -> float:
    """Buttons and pieces tend to be compact, and not part of a texture."""
    thin = min(thing.width, thing.height) == 1
    return (0.2 if thin else 0.5) * (0.5 if crowd > 16 else 1)
