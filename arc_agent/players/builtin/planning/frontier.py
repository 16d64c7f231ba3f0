"""The order in which a search expands its boards."""

from collections import Counter
from collections.abc import Hashable, Iterator
from heapq import heappop, heappush
from itertools import cycle
from typing import NamedTuple

from arc_agent.players.builtin.planning.situations import Situation
from events.actions import Action
from worldmodel.board.board import Board

# Rival hidden counters would multiply the boards that look alike without end.
_MOST_ALIKE = 6


class Node(NamedTuple):
    """`actions` end where a guess has `cut` them short. It is `sure` if no step was guessed.

    The bar has `left` actions here.
    """

    board: Board
    actions: tuple[Action, ...]
    cut: bool
    sure: bool
    length: float
    left: float


class Frontier:
    """It takes turns between the nearest board and the one that has used up most of some letters.

    In both, boards that put a letter in a new place for their situation come first.
    """

    def __init__(self) -> None:
        self._heaps: tuple[list[tuple[bool, float, float, int]], ...] = ([], [])
        self._waiting: dict[int, Node] = {}
        self._added = 0
        self._left: dict[Board, float] = {}
        self._alike: Counter[Hashable] = Counter()
        self._atoms: dict[Situation, set[Hashable]] = {}

    def admits(self, node: Node) -> bool:
        """Whether the board is new, or is reached with more of the bar than before."""
        if self._left.get(node.board, -1) >= node.left:
            return False
        self._left[node.board] = node.left
        look = frozenset(node.board.changes.items())
        self._alike[look] += 1
        return self._alike[look] <= _MOST_ALIKE

    def add(self, node: Node, situation: Situation, used_up: float) -> None:
        atoms = self._atoms.setdefault(situation, set())
        known = len(atoms)
        atoms.update(node.board.changes.items(), node.board.values.items())
        self._added += 1
        self._waiting[self._added] = node
        for heap, rank in zip(self._heaps, (0, -used_up), strict=True):
            heappush(heap, (len(atoms) == known, rank, node.length, self._added))

    def __iter__(self) -> Iterator[Node]:
        for heap in cycle(self._heaps):
            if not self._waiting:
                return
            while (number := heappop(heap)[-1]) not in self._waiting:
                pass
            yield self._waiting.pop(number)
