"""Learns which pieces the keys move, and guesses where a key will take them."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from arc_agent.players.builtin.explorer.scene import Scene, Sort, sort_of
from events.worlds import World
from worldmodel.board.cells import MOVES
from worldmodel.perception import Object

MOST_MOVERS = 8
LARGEST_CROWD = 6
Shift = tuple[int, int]
Pose = tuple[tuple[int, int, int], ...]
"""The colour and corner of each piece that the keys move."""


class Guess(NamedTuple):
    ahead: Hashable
    pose: Pose
    shifts: dict[Object, Shift]


def pose_of(movers: list[Object]) -> Pose:
    return tuple(sorted((piece.colour, piece.x, piece.y) for piece in movers))


def moved_pieces(before: Scene, after: Scene) -> list[tuple[Object, Object]]:
    """Pairs each piece that went with the nearest new one of its sort."""
    arrivals: dict[Sort, list[Object]] = defaultdict(list)
    for piece in after.pieces_not_in(before):
        arrivals[sort_of(piece)].append(piece)
    crowd = Counter(map(sort_of, before.pieces))
    pairs = []
    for old in before.pieces_not_in(after):
        # A floor tile that is uncovered as its neighbour is covered only seems to move.
        if (alike := arrivals[sort_of(old)]) and crowd[sort_of(old)] <= LARGEST_CROWD:
            new = min(alike, key=lambda new: abs(new.x - old.x) + abs(new.y - old.y))
            alike.remove(new)
            pairs.append((old, new))
    return sorted(pairs, key=lambda pair: -pair[0].size)[:MOST_MOVERS]


def _near(one: Object, other: Object) -> bool:
    return (
        one.x <= other.x + other.width
        and other.x <= one.x + one.width
        and one.y <= other.y + other.height
        and other.y <= one.y + one.height
    )


class Motion:
    """`keys` are those that may move things. In ARC's frames that is taken to be the arrows."""

    def __init__(self, world: World) -> None:
        keys = [key for key in world.ids if key not in world.positional_ids]
        self.keys = [key for key in keys if key in MOVES or not world.pixels]
        self._movable: set[Sort] = set()
        self._by_key: dict[int, Counter[Shift]] = defaultdict(Counter)
        self._by_piece: dict[Hashable, Counter[Shift]] = defaultdict(Counter)
        self._passes: Counter[Hashable] = Counter()

    def shift(self, key: int) -> Shift | None:
        return _commonest(self._by_key.get(key))

    def learn(self, key: int, before: Scene, movers: list[Object], after: Scene) -> list[Object]:
        """Takes in a key press, and returns the movers after it."""
        pairs = moved_pieces(before, after)
        went = dict(pairs)
        for piece, _, ahead in self._ways(key, before, movers):
            self._passes[piece.colour, ahead] += -1 if piece in after.pieces else 1
        if not pairs:
            # What a key reshapes, turns or half hides is its mover all the same.
            reshaped = after.pieces_not_in(before)
            return reshaped[:MOST_MOVERS] or movers
        everyone = [*movers, *(old for old in went if old not in movers)]
        for old, new in pairs:
            self._movable.add(sort_of(old))
            self._by_piece[key, _identity(old, everyone)][new.x - old.x, new.y - old.y] += 1
        old, new = pairs[0]
        self._by_key[key][new.x - old.x, new.y - old.y] += 1
        sorts = {sort_of(old) for old in went}
        twins = [piece for piece in movers if piece in after.pieces and sort_of(piece) in sorts]
        return [*went.values(), *twins][:MOST_MOVERS]

    def movers(self, scene: Scene, before: Scene | None, earlier: list[Object]) -> list[Object]:
        """Without a move to go by: movable pieces where the frame changed, as in a selection."""
        movable = [piece for piece in scene.pieces if sort_of(piece) in self._movable]
        if before is None:
            counts = Counter(map(sort_of, movable))
            return [piece for piece in movable if counts[sort_of(piece)] <= 2][:MOST_MOVERS]
        new = scene.pieces_not_in(before)
        chosen = [piece for piece in new if sort_of(piece) in self._movable]
        chosen += [p for p in movable if p not in chosen and any(_near(p, c) for c in chosen)]
        return chosen[:MOST_MOVERS] or [piece for piece in earlier if piece in scene.pieces]

    def guess(self, key: int, scene: Scene, movers: list[Object]) -> Guess | None:
        ways = self._ways(key, scene, movers)
        if not ways:
            return None
        shifts = {
            piece: shift if self._passes[piece.colour, ahead] >= 0 else (0, 0)
            for piece, shift, ahead in ways
        }
        pose = sorted((p.colour, p.x + dx, p.y + dy) for p, (dx, dy) in shifts.items())
        in_the_way = frozenset((piece.colour, ahead) for piece, _, ahead in ways)
        return Guess(in_the_way, tuple(pose), shifts)

    def _ways(
        self, key: int, scene: Scene, movers: list[Object]
    ) -> list[tuple[Object, Shift, Hashable]]:
        """Each mover's usual shift under a key, and the colours that lie in its way."""
        usual = self.shift(key)
        if usual is None or not movers:
            return []
        scenery = scene.grid.copy()
        for piece in movers:
            piece.paint(scenery, -1)
        ways: list[tuple[Object, Shift, Hashable]] = []
        for piece in movers:
            dx, dy = _commonest(self._by_piece.get((key, _identity(piece, movers)))) or usual
            left, top = piece.x + min(dx, 0), piece.y + min(dy, 0)
            right, bottom = left + piece.width + abs(dx), top + piece.height + abs(dy)
            if min(left, top) < 0 or right > scenery.shape[1] or bottom > len(scenery):
                ways.append((piece, (dx, dy), "edge"))
            else:
                colours = frozenset(scenery[top:bottom, left:right].ravel().tolist()) - {-1}
                ways.append((piece, (dx, dy), colours))
        return ways


def _identity(piece: Object, movers: list[Object]) -> Hashable:
    """Twins may mirror each other, so they are told apart from left to right."""
    return sort_of(piece), sum(sort_of(m) == sort_of(piece) and m.x < piece.x for m in movers)


def _commonest(shifts: Counter[Shift] | None) -> Shift | None:
    return shifts.most_common(1)[0][0] if shifts else None
