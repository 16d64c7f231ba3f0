"""What a search is given, and what it keeps."""

import resource
import time
from array import array
from collections.abc import Callable, Generator, Hashable, Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from math import inf
from typing import Any

from events.actions import RESET_ID, Action
from events.worlds import ARC, World
from worldmodel.board.rules import Unknown
from worldmodel.contract import DecodedStep, State, WorldModel
from worldmodel.faults import ContractError, Errors
from worldmodel.keys import StateKey
from worldmodel.perception import objects

# A link packs a state's parent, and the place of its action among the parent's, into 8 bytes.
PLACE_BITS = 20
_PLACE_MASK = (1 << PLACE_BITS) - 1
_CHECK_EVERY_EDGES = 1024
# Work that yields whenever it may be paused.
type Pausable[Result] = Generator[None, None, Result]


@dataclass(frozen=True)
class Problem:
    """`step` may give an Unknown. That is the edge of what is known: no state, and no wall."""

    start: State
    step: Callable[[State, Action], State]
    actions: Callable[[State], Iterable[Action]]
    key: Callable[[State], Hashable]
    is_goal: Callable[[State], object]
    is_dead: Callable[[State], object]
    heuristic: Callable[[State], float] | None = None
    # States with equal keys are equal in every part, so a repeated state needs no second look.
    whole_key: bool = False
    world: World = ARC
    # The world model's `packed`, and the step, goal and death that it stands for.
    packed: tuple[Callable[[State], Any], object] | None = None

    @property
    def short_form(self) -> Callable[[State], Any] | None:
        """`packed`, unless this problem has been given other rules or another goal."""
        rules = self.step, self.is_goal, self.is_dead
        return self.packed[0] if self.packed and self.packed[1] == rules else None

    def after(self, plan: Iterable[Action]) -> State:
        """Return what the plan's last step gives. The earlier ones must have known outcomes."""
        return reduce(self.step, plan, self.start)

    def ends(self, after: State) -> bool:
        """Whether no plan goes on from what a step gave."""
        return bool(isinstance(after, Unknown) or self.is_goal(after) or self.is_dead(after))

    def action_of(self, state: State, link: int) -> Action:
        for action in islice(self.actions(state), link & _PLACE_MASK, None):
            return action
        raise ContractError("actions(state) gave different answers for one state")


def problem_of(model: WorldModel, start: State, now: DecodedStep) -> Problem:
    candidates = () if model.actions else default_actions(now, model.world)
    form, rules = model.names.get("packed"), (model.step, model.is_goal, model.is_dead)
    return Problem(
        start,
        model.step,
        model.actions or (lambda state: candidates),
        model.key or StateKey(start),
        model.search_goal or model.is_goal,
        model.is_dead,
        model.heuristic or model.own_heuristic(start),
        whole_key=model.key is None,
        world=model.world,
        packed=(form, rules) if callable(form) else None,
    )


def default_actions(now: DecodedStep, world: World) -> tuple[Action, ...]:
    """Each legal action. One that takes a position is aimed at every object of the frame."""
    aimed = [number for number in now.legal if number in world.positional_ids]
    keys = [Action(number) for number in now.legal if number not in (RESET_ID, *aimed)]
    targets = objects(now.grid) if aimed and now.grid is not None else []
    return (*keys, *(Action(number, *target.centre) for number in aimed for target in targets))


def reaches(problem: Problem, plan: Iterable[Action]) -> bool:
    state = problem.start
    for action in plan:
        state = problem.step(state, action)
        if isinstance(state, Unknown):
            return False
        if problem.is_goal(state):
            return True
        if problem.is_dead(state):
            return False
    return False


def memory_used() -> int:
    """Return the most memory that this process has held at one time."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


@dataclass(frozen=True)
class Budget:
    """A time on the monotonic clock, a number of further edges, and a cap on `memory_used`."""

    deadline: float
    edges: float = inf
    memory: float = inf

    def share(self, part: float) -> "Budget":
        """Return a part of the time that is left, and the same part of the edges."""
        now = time.monotonic()
        return Budget(now + (self.deadline - now) * part, self.edges * part, self.memory)

    def spent(self, edges: int) -> str:
        """Name the limit that has been reached after this many edges, if any has."""
        if edges >= self.edges:
            return "edges"
        if time.monotonic() >= self.deadline:
            return "time"
        return "memory" if memory_used() >= self.memory else ""

    def next_check(self, edges: int) -> float:
        return min(edges + _CHECK_EVERY_EDGES, self.edges)


def note(errors: Errors, error: BaseException) -> None:
    """Count what the world model raised. Running out of memory or time ends the search instead."""
    if isinstance(error, MemoryError):
        raise error
    errors.note(error)


class Tree:
    """The states that breadth-first search has met. State n was reached by `links[n]`."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.links = array("q", [0])

    def plan(self, link: int) -> list[Action]:
        """Return the actions that lead from the start, which is state 0, through this link."""
        path = [link]
        while parent := path[-1] >> PLACE_BITS:
            path.append(self.links[parent])
        state, plan = self._problem.start, list[Action]()
        for link in reversed(path):
            state = self._problem.step(state, plan[-1]) if plan else state
            plan.append(self._problem.action_of(state, link))
        return plan

    def rebuild(self, index: int, built: dict[int, State]) -> State:
        """Compute a state from its nearest ancestor in `built`, which gains those in between."""
        lineage = [index]
        while lineage[-1] not in built:
            lineage.append(self.links[lineage[-1]] >> PLACE_BITS)
        state = built[lineage.pop()]
        for descendant in reversed(lineage):
            action = self._problem.action_of(state, self.links[descendant])
            state = built[descendant] = self._problem.step(state, action)
        return state
