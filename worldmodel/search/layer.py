"""Expands one layer of a breadth-first search. It can pause before any edge, and go on later."""

from array import array
from collections.abc import Hashable, Iterable, Iterator, MutableSequence
from time import monotonic

from worldmodel.board.rules import Unknown
from worldmodel.contract import State
from worldmodel.faults import Errors
from worldmodel.search.problem import PLACE_BITS, Budget, Problem, note

NO_GOAL = 2**62


class Layer:
    """`states` are numbered as in the tree. `goal` holds the link of the first goal known."""

    def __init__(
        self,
        problem: Problem,
        states: Iterable[tuple[int, State]],
        seen: set[Hashable],
        goal: "MutableSequence[int] | memoryview",
    ) -> None:
        # The new states, with their keys and links in the same order.
        self.found: list[State] = []
        self.keys: list[Hashable] = []
        self.links = array("q")
        self.goal: int | None = None
        self.done, self.expanded = False, 0
        # These count the latest run only.
        self.edges, self.unknown_edges, self.errors = 0, 0, Errors()
        self._budget = Budget(0)
        self._work = self._expand(problem, states, seen, goal)

    def run(self, budget: Budget) -> None:
        self._budget, self.edges, self.unknown_edges, self.errors = budget, 0, 0, Errors()
        self.done = next(self._work, True)

    def _expand(
        self,
        problem: Problem,
        states: Iterable[tuple[int, State]],
        seen: set[Hashable],
        goal: "MutableSequence[int] | memoryview",
    ) -> Iterator[bool]:
        # This is the product's hottest loop, hence the local names.
        step, actions, key = problem.step, problem.actions, problem.key
        is_goal, is_dead = problem.is_goal, problem.is_dead
        remember, keep, keep_key = seen.add, self.found.append, self.keys.append
        record = self.links.append
        # A repeated state is no goal, unless it repeats a start that is one.
        skips_repeats = not _starts_at_goal(problem)
        key_first = skips_repeats and problem.whole_key
        edges, known, deadline, check_at = 0, len(seen), self._budget.deadline, 0.0
        for index, state in states:
            link = (index << PLACE_BITS) - 1
            if link >= goal[0]:
                break
            try:
                offered = tuple(actions(state))
            except BaseException as error:
                note(self.errors, error)
                offered = ()
            for action in offered:
                if edges >= check_at or monotonic() >= deadline:
                    while self._budget.spent(edges):
                        self.edges, edges = edges, 0
                        yield False
                    deadline, check_at = self._budget.deadline, self._budget.next_check(edges)
                edges += 1
                link += 1
                try:
                    after = step(state, action)
                    if after is state and skips_repeats:
                        continue
                    if isinstance(after, Unknown):
                        self.unknown_edges += 1
                        continue
                    if key_first and (name := key(after)) in seen:
                        continue
                    if is_goal(after):
                        self.goal, self.edges, goal[0] = link, edges, min(link, goal[0])
                        return
                    if is_dead(after):
                        continue
                    if not key_first:
                        name = key(after)
                    # Adding, then counting, hashes the key once instead of twice.
                    remember(name)
                    if len(seen) > known:
                        known += 1
                        keep(after)
                        keep_key(name)
                        record(link)
                except BaseException as error:
                    note(self.errors, error)
            self.expanded += 1
        self.edges = edges


def handed_over(first: int, states: list[State]) -> Iterator[tuple[int, State]]:
    """Number the states, and let go of each as it is taken."""
    states.reverse()
    for index in range(first, first + len(states)):
        yield index, states.pop()


def _starts_at_goal(problem: Problem) -> bool:
    try:
        return bool(problem.is_goal(problem.start))
    except Exception:
        return True
