"""The candidate goals: conditions that held on every winning board, and on no other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from worldmodel.board.board import Board

_MOST_BOARDS, _MOST_GOALS, _MOST_TERMS = 400, 6, 24
# The simplest kinds come first. Each has its words and its expression.
_KINDS = {
    "on": ("{thing} is on {0}", "any(b.under(c) == {0!r} for c in b.all({avatar!r}))"),
    "covered": (
        "every {0} is covered",
        "{0!r} in b.start and all(b[c] not in {0!r} + {avatar!r} for c in b.start.all({0!r}))",
    ),
    "gone": ("no {0} is left", "{0!r} not in b"),
    "placed": ("every {0} is on {1}", "{{b.under(c) for c in b.all({0!r})}} == {{{1!r}}}"),
}
# A kind and its letters.
Term = tuple[str, str]


@dataclass(frozen=True)
class CandidateGoal:
    """`expression` is Python, and tests the board `b`. It held on this many `wins`."""

    description: str
    expression: str
    wins: int

    def holds(self, board: Board) -> bool:
        return bool(_compiled(self.expression)(board))


class _Summary(NamedTuple):
    letters: frozenset[str]
    terms: frozenset[Term]

    def meets(self, terms: tuple[Term, ...]) -> bool:
        return all(t[1] not in self.letters if t[0] == "gone" else t in self.terms for t in terms)


class GoalFinder:
    def __init__(self) -> None:
        self._won: list[_Summary] = []
        self._others: dict[_Summary, None] = {}
        self._gone: set[str] = set()
        self._fitting: list[tuple[Term, ...]] = []

    def see(self, board: Board, avatar: str, won: bool) -> None:
        summary = _summary(board, avatar)
        if won:
            self._won.append(summary)
            self._gone |= board._layout.places.keys() - summary.letters - set(avatar)
        else:
            self._others[summary] = None
            if len(self._others) > _MOST_BOARDS:
                del self._others[next(iter(self._others))]
        if won or any(map(summary.meets, self._fitting)):
            # A winning board is only inferred, so one of them may be wrong.
            self._fitting = self._fit(self._won) or self._fit(self._won[-1:])

    def candidates(self, avatar: str) -> tuple[CandidateGoal, ...]:
        return tuple(
            _goal(terms, avatar, sum(won.meets(terms) for won in self._won))
            for terms in self._fitting
        )

    def _fit(self, won: list[_Summary]) -> list[tuple[Term, ...]]:
        terms = [*won[-1].terms, *(("gone", letter) for letter in self._gone)]
        terms = [term for term in terms if all(summary.meets((term,)) for summary in won)]
        terms.sort(key=lambda term: (list(_KINDS).index(term[0]), term))
        for size in (1, 2):
            rivals = combinations(terms[:_MOST_TERMS], size)
            if found := [g for g in rivals if not any(s.meets(g) for s in self._others)]:
                return found[:_MOST_GOALS]
        return []


def _summary(board: Board, avatar: str) -> _Summary:
    places = board._layout.places
    moved = {board[cell] for cell in board.changes}
    letters = moved | {k for k, cells in places.items() if any(board[c] == k for c in cells)}
    terms = {("on", board.under(cell)) for cell in board.all(avatar)}
    for letter in places.keys() - letters - set(avatar):
        if all(board[cell] not in avatar for cell in places[letter]):
            terms.add(("covered", letter))
    for letter in {stack[-1] for stack in board.changes.values() if len(stack) > 1} - set(avatar):
        if len(floors := {board.under(cell) for cell in board.all(letter)}) == 1:
            terms.add(("placed", letter + floors.pop()))
    return _Summary(frozenset(letters), frozenset(terms))


def _goal(terms: tuple[Term, ...], avatar: str, wins: int) -> CandidateGoal:
    words, code = (
        " and ".join(
            _KINDS[kind][n].format(*k, avatar=avatar, thing=avatar[:1]) for kind, k in terms
        )
        for n in (0, 1)
    )
    return CandidateGoal(words, code, wins)


@lru_cache(maxsize=256)
def _compiled(expression: str) -> Callable[[Board], object]:
    # Letters enter an expression only as quoted literals.
    test: Callable[[Board], object] = eval(f"lambda b: {expression}")
    return test
