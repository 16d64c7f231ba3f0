"""The versions of a world model that its unknowns allow."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from worldmodel.board import BoardReader
from worldmodel.board.drawing import Learned
from worldmodel.contract import State, WorldModel
from worldmodel.faults import Abort, Json, describe
from worldmodel.loading import Program
from worldmodel.present import Present
from worldmodel.unknowns import Values


@dataclass
class Rival:
    """One combination of the unknowns, with the state that it threads."""

    model: WorldModel
    overall: Values
    per_level: Values
    learned: Learned = field(default_factory=dict)
    state: State = None
    # The state at the level's start, or after the last RESET.
    first_state: State = None
    error: Json | None = None
    claimed: int = 0
    earlier_levels: dict[int, Values] = field(default_factory=dict)

    @property
    def values(self) -> Values:
        return self.overall | self.per_level

    @contextmanager
    def catching(self, position: int) -> Iterator[None]:
        """What the world model raises leaves it without a state until the next grounding."""
        try:
            yield
        except Abort:
            raise
        except BaseException as error:
            self.state, self.error = None, describe(error, position)


class Rivals:
    """Each combination gets a module of its own. With `fitted`, only that rival's values run."""

    def __init__(
        self, program: Program, reader: BoardReader | None, fitted: Rival | None, present: Present
    ) -> None:
        self._present = present
        self._program, self._reader, self._fitted = program, reader, fitted
        self._made: dict[tuple[int, int], Rival] = {}
        self._level = 0
        # What each level before the present one left of the level unknowns.
        self.earlier_levels: dict[int, dict[str, list[str]]] = {}
        overall = [fitted.overall] if fitted else program.overall
        self.survivors = [rival for values in overall for rival in self._family(values)]

    def open_level(self, level: int) -> None:
        """Level unknowns are fitted anew, under each combination of the others that survives."""
        ended, self._level = self._level, level
        if level == ended:
            return
        if left := candidates([rival.per_level for rival in self.survivors]):
            self.earlier_levels[ended] = left
        firsts: dict[int, Rival] = {}
        for rival in self.survivors:
            firsts.setdefault(id(rival.overall), rival)
        self.survivors = []
        for first in firsts.values():
            claimed, earlier = first.claimed, first.earlier_levels | {ended: first.per_level}
            learned = dict(first.learned)
            for rival in self._family(first.overall):
                rival.claimed, rival.earlier_levels = claimed, earlier
                rival.learned.clear()
                rival.learned |= learned
                self.survivors.append(rival)

    def keep(self, fitting: list[Rival]) -> dict[str, list[str]]:
        """Drop the other survivors, and return what is left of the unknowns that this narrowed."""
        before = candidates([rival.values for rival in self.survivors])
        self.survivors = fitting
        after = candidates([rival.values for rival in fitting])
        return {name: left for name, left in after.items() if left != before[name]} or after

    def _family(self, overall: Values) -> list[Rival]:
        if fitted := self._fitted:
            return [self._rival(overall, fitted.earlier_levels.get(self._level, fitted.per_level))]
        return [self._rival(overall, own) for own in self._program.per_level]

    def _rival(self, overall: Values, own: Values) -> Rival:
        if (name := (id(overall), id(own))) not in self._made:
            learned = Learned()
            model = self._program.instance(overall | own, self._reader, learned, self._present)
            self._made[name] = Rival(model, overall, own, learned)
        return self._made[name]


def candidates(combinations: list[Values]) -> dict[str, list[str]]:
    """The values that each unknown takes in these combinations, as text."""
    return {
        name: list(dict.fromkeys(repr(values[name])[:120] for values in combinations))
        for name in combinations[0]
    }
