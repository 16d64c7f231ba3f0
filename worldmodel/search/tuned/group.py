"""The tuned search of one process. It chooses how to compile a world model, or says why not."""

from collections.abc import Callable
from dataclasses import replace

from worldmodel.contract import State
from worldmodel.faults import Errors, describe
from worldmodel.search.best import Outcome
from worldmodel.search.problem import Budget, Pausable, Problem
from worldmodel.search.tuned.sampling import require_local_steps, sample, variables_of
from worldmodel.search.tuned.space import Full, Progress, Space, Unfit, Untunable

_MOST_REFITS = 30
_SOUND_FORM = "`packed` agrees with `step` everywhere"


class Tuned:
    """`kind` is "packed" or "table" once one runs, and `obstacle` says why one could not."""

    def __init__(self, problem: Problem, distance: Callable[[State], float], memory: float) -> None:
        self._problem, self._distance = problem, distance
        self._progress, self._errors, self._memory = Progress(memory), Errors(), memory
        self._space: Space | None = None
        self._work, self._earlier_edges = self._search(), 0
        self.kind = self.obstacle = self._assumption = ""

    @property
    def ready(self) -> bool:
        """Whether a first beam has run, so that forks inherit its code, cases and tables."""
        return self._progress.ready

    @property
    def _edges(self) -> int:
        return self._earlier_edges + (self._space.edges if self._space else 0)

    def sampled_states(self) -> list[State]:
        """Return states that show each value which a table's beams have met."""
        space = self._space
        return (
            [*map(space.unpack, self._progress.samples)] if space and self.kind == "table" else []
        )

    def become_one_of(self, number: int, count: int) -> None:
        progress = self._progress
        progress.number, progress.count, progress.memory = number, count, self._memory / count

    def run(self, budget: Budget, lead_alone: bool = False) -> Outcome:
        progress, before, active, edges = self._progress, replace(self._progress), True, self._edges
        while active and progress.ready == before.ready and not budget.spent(0):
            active = next(self._work, False) is None
        # A short form may take two states for one, so it proves nothing.
        exact = self.kind == "table"
        return Outcome(
            progress.best,
            edges=self._edges - edges,
            states=progress.states - before.states,
            unknown_edges=progress.unknown_edges - before.unknown_edges,
            deepest=progress.deepest,
            active=active,
            errors=self._errors.take(),
            assumption=self._assumption,
            depth=progress.depth * exact,
            exhausted=progress.exhausted and exact,
            first_unknown=progress.first_unknown,
        )

    def _search(self) -> Pausable[None]:
        samples = yield from sample(self._problem)
        for kind in ("packed", "table") if self._problem.short_form else ("table",):
            try:
                return (yield from self._search_as(kind, samples))
            except MemoryError:
                raise
            except (Untunable, Exception) as error:
                reason = str(error) if isinstance(error, Untunable) else describe(error)["message"]
                self.obstacle = self.obstacle or "`packed` failed: " * (kind == "packed") + reason
                self.kind, self._progress.depth, self._progress.exhausted = "", 0, False

    def _search_as(self, kind: str, samples: list[State]) -> Pausable[None]:
        problem, room = self._problem, 1
        if problem.is_goal(problem.start):
            raise Untunable("the goal holds at the start")
        for _ in range(_MOST_REFITS):
            try:
                space = self._new_space(kind, samples, room)
                self._progress.samples = ()
                self._earlier_edges, self._space, self.kind = self._edges, space, kind
                from worldmodel.search.tuned.attempts import Attempts

                attempts = Attempts(problem, space, samples, self._progress, self._errors)
                yield from attempts.run()
                if kind == "packed" and not self._progress.path:
                    raise Untunable("no state that it reaches has a distance of 0")
                self._assumption = _SOUND_FORM * (kind == "packed")
                return
            except Unfit as unfit:
                if kind == "packed":
                    raise Untunable(
                        "it takes the start's actions, and a state offers more"
                    ) from None
                room <<= isinstance(unfit, Full)
        raise Untunable("its states keep changing their form")

    def _new_space(self, kind: str, samples: list[State], room: int) -> Space:
        # numba is imported only once it is sure to be used.
        if kind == "packed":
            from worldmodel.search.tuned.packed import Packed

            return Packed(self._problem)
        split = variables_of(samples, room, self._distance)
        require_local_steps(self._problem, split, samples)
        from worldmodel.search.tuned.table import Table

        actions = max(len(tuple(self._problem.actions(state))) for state in samples)
        return Table(self._problem, split, actions, self._distance)
