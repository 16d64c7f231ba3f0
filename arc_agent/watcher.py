"""Reads an episode's frames as boards, once. It is trusted code, and lives in the Verifier."""

import pickle
from collections.abc import Iterable, Sequence

import numpy as np
import zstandard
from numpy.typing import NDArray

from arc_agent.learning import Learning
from arc_agent.readings import BarChange, BoardView, RulesView, StepReading, StepReadings
from arc_agent.text import boards
from arc_agent.text.letter_steps import letters_moved
from events.actions import Action
from events.searches import PlanForecast
from events.types import RuleCheck, Step
from events.worlds import ARC, World
from worldmodel.board import BoardReader, Cell
from worldmodel.board.bars import Bars
from worldmodel.board.looks import Look
from worldmodel.board.reader import Tiles
from worldmodel.board.rules import draft
from worldmodel.board.tiles import Reading
from worldmodel.host.history import decoded

_SAVED_EVERY = 250


class Watcher:
    """A fold of the `timeline`. The list may grow, and each question first reads what is new.

    Only one that `learns` can be asked about the learned rules.
    """

    def __init__(
        self, timeline: Sequence[Step], tiles: Tiles = (), world: World = ARC, learns: bool = False
    ) -> None:
        self.timeline, self.tiles, self.world, self.learns = timeline, tiles, world, learns
        self._reader = BoardReader(tiles, world)
        self._learning = Learning(self._reader)
        self._rule_check, self._vanished = RuleCheck(), False
        self._saved: list[bytes] = []
        self._readings: list[StepReading] = []
        # For each step, the looks that it replaced. They lead back to any earlier board's letters.
        self._replaced: list[dict[Cell, Look | None]] = []

    def bars(self) -> Bars:
        return self._present().bars

    def steps(self, numbers: Iterable[int]) -> StepReadings:
        self._present()
        return {number: self._readings[number] for number in numbers}

    def board(self, step: int, since: int = 0, whole: bool = False) -> BoardView:
        """Letters are new or changed from the step `since` on. `whole` pictures every letter."""
        reader = self._reader_at(step)
        before = self._letters_before(since, reader) if since and reader.fits else reader.reading
        return BoardView(
            tile_size=reader.lattice.size,
            text=boards.board(reader, since, whole),
            rows=repr(reader.board()) if reader.reading else "",
            new_letters=boards.new_letters(reader, since, whole),
            changed_letters=boards.changed_letters(before, reader.reading),
            bar_readings=boards.bar_readings(reader.bars),
        )

    def clicks(self, cells: Iterable[Cell]) -> dict[Cell, Action]:
        """A click on each of these cells that the present board has."""
        reader = self._present()
        board = reader.board()
        return {cell: board.click(cell) for cell in cells if cell in reader.reading}

    def rule_check(self) -> RuleCheck:
        """The last step, held to the rules that the steps before it had taught."""
        self._present()
        return self._rule_check

    def avatar_vanished(self) -> bool:
        self._present()
        return self._vanished

    def forecast(self, plan: Sequence[Action]) -> PlanForecast | None:
        self._present()
        return self._learning.forecast(plan)

    def rules(self, with_draft: bool) -> RulesView:
        reader, learner = self._present(), self._learning.learner
        rules = learner.rules
        letters: dict[str, list[Cell]] = {letter: [] for letter in reader.looks.by_letter}
        for cell, look in reader.reading.items():
            letters.setdefault(look.letter, []).append(cell)
        source = draft(rules) if with_draft and len(self.timeline) > 1 else ""
        if self.tiles:
            source = source.replace("USE_BOARD = True", f"USE_BOARD = {_declared(self.tiles)}")
        conflicts = tuple(learner.conflicts)
        return RulesView(rules.mechanics.avatar, letters, rules.goals, conflicts, source)

    def _present(self) -> BoardReader:
        for step in self.timeline[len(self._readings) :]:
            self._see(step)
        return self._reader

    def _reader_at(self, step: int) -> BoardReader:
        """A reader only goes forwards, so an earlier board is read again from a saved one."""
        if step >= (reader := self._present()).steps - 1:
            return reader
        saved: BoardReader = pickle.loads(zstandard.decompress(self._saved[step // _SAVED_EVERY]))
        for earlier in self.timeline[saved.steps : step + 1]:
            saved.see(decoded(earlier))
        return saved

    def _see(self, step: Step) -> None:
        reader, bars, number = self._reader, self._reader.bars, len(self._readings)
        if number % _SAVED_EVERY == 0:
            self._saved.append(zstandard.compress(pickle.dumps(reader)))
        before, states = reader.reading, boards.bar_states(bars)
        spent = {bar: bar.spent for bar in bars.found}
        same_level = number > 0 and step.level == self.timeline[number - 1].level
        self._read(step, live=0 < number == len(self.timeline) - 1, same_level=same_level)
        moved = (
            letters_moved(before, reader)
            if same_level and self.world.pixels and reader.fits
            else None
        )
        changes = (
            BarChange(bar.follows, bar.ys, bar.xs, spent.get(bar, 0), bar.spent)
            for bar in bars.found
            if bar.trusted and bar.spent != spent.get(bar, 0)
        )
        self._readings.append(
            StepReading(
                step=number,
                bar_mask=self._shared(bars.mask),
                bar_changes=tuple(changes),
                bar_news=tuple(boards.bar_news(states, bars)),
                life_lost=bars.life_lost,
                letter_lines=tuple(moved.lines if moved else ()),
                letter_pixels=np.flatnonzero(moved.pixels if moved else ()).astype(np.int32),
            )
        )
        now = reader.reading
        self._replaced.append(
            {cell: before.get(cell) for cell in before | now if before.get(cell) != now.get(cell)}
        )

    def _read(self, step: Step, live: bool, same_level: bool) -> None:
        """Only a `live` step is predicted, since the log has the verdicts on the others."""
        reader, learning = self._reader, self._learning
        live &= self.learns
        prediction, before = learning.predict(step.action) if live else None, reader.grid
        reader.see(decoded(step))
        if live:
            cleared = not same_level or step.state == "WIN"
            self._rule_check = learning.check(prediction, before, cleared)
        if self.learns:
            learning.learn()
        self._vanished = learning.vanished(prediction, before)

    def _shared(self, mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Most steps have the mask of the step before, and a long episode keeps it once."""
        last = self._readings[-1].bar_mask if self._readings else mask
        return last if np.array_equal(last, mask) else mask

    def _letters_before(self, step: int, reader: BoardReader) -> Reading:
        looks: dict[Cell, Look | None] = dict(reader.reading)
        for replaced in reversed(self._replaced[step : reader.steps]):
            looks |= replaced
        return {cell: look for cell, look in looks.items() if look}


def _declared(tiles: Tiles) -> int | Tiles:
    return tiles if len(tiles) > 1 else tiles[0]
