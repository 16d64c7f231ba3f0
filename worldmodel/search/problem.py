"""What a search is given, and what it keeps."""

import resource
import time
from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from worldmodel.contract import CLICK_ID, RESET_ID, Action, DecodedStep, State, WorldModel
from worldmodel.faults import ContractError, Errors
from worldmodel.keys import state_digest
from worldmodel.perception import objects

# A link packs a state's parent, and the place of its action among the parent's, into 8 bytes.
PLACE_BITS = 20
_PLACE_MASK = (1 << PLACE_BITS) - 1
CHECK_EVERY_EDGES = 4096


@dataclass(frozen=True)
class Problem:
    start: State
    step: Callable[[State, Action], State]
    actions: Callable[[State], Iterable[Action]]
    key: Callable[[State], Hashable]
    is_goal: Callable[[State], object]
    is_dead: Callable[[State], object]
    heuristic: Callable[[State], float] | None = None

    def action_of(self, state: State, link: int) -> Action:
        for action in islice(self.actions(state), link & _PLACE_MASK, None):
            return action
        raise ContractError("actions(state) gave different answers for one state")


def problem_of(model: WorldModel, start: State, now: DecodedStep) -> Problem:
    candidates = () if model.actions else default_actions(now)
    return Problem(
        start,
        model.step,
        model.actions or (lambda state: candidates),
        model.key or state_digest,
        model.search_goal or model.is_goal,
        model.is_dead,
        model.heuristic or model.own_heuristic(start),
    )


def default_actions(now: DecodedStep) -> tuple[Action, ...]:
    keys = [Action(number) for number in now.legal if number not in (RESET_ID, CLICK_ID)]
    targets = objects(now.grid) if CLICK_ID in now.legal and now.grid is not None else []
    return (*keys, *(Action(CLICK_ID, *target.centre) for target in targets))


def memory_used() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


@dataclass(frozen=True)
class Budget:
    deadline: float
    edges: float = float("inf")
    memory: float = float("inf")

    def share(self, part: float) -> "Budget":
        """A part of the time that is left, and of the edges."""
        now = time.monotonic()
        return Budget(now + (self.deadline - now) * part, self.edges * part, self.memory)

    def late(self) -> bool:
        return time.monotonic() >= self.deadline

    def spent(self, edges: int) -> str:
        """The limit that has been reached, if any."""
        if edges >= self.edges:
            return "edges"
        if self.late():
            return "time"
        return "memory" if memory_used() >= self.memory else ""

    def next_check(self, edges: int) -> float:
        return min(edges + CHECK_EVERY_EDGES, self.edges)


@dataclass
class Tree:
    """A search's outcome. State n was reached by `links[n]`; state 0 is the start."""

    links: "array[int]" = field(default_factory=lambda: array("q", [0]))
    goal: int | None = None
    stopped: str = ""
    edges: int = 0
    depth: int = 0
    frontier: int = 0
    workers: int = 1
    errors: Errors = field(default_factory=Errors)

    def note(self, error: BaseException) -> None:
        if isinstance(error, MemoryError):
            raise error
        self.errors.note(error)

    def path(self, link: int) -> Sequence[int]:
        """The links from the start, ending in this one."""
        path = [link]
        while parent := path[-1] >> PLACE_BITS:
            path.append(self.links[parent])
        return path[::-1]

    def rebuild(self, problem: Problem, index: int, built: dict[int, State]) -> State:
        """A state, from its nearest ancestor in `built`, which gains those in between."""
        lineage = [index]
        while lineage[-1] not in built:
            lineage.append(self.links[lineage[-1]] >> PLACE_BITS)
        state = built[lineage.pop()]
        for descendant in reversed(lineage):
            action = problem.action_of(state, self.links[descendant])
            state = built[descendant] = problem.step(state, action)
        return state
