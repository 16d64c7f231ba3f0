"""Reads an episode's frames as boards, once. It is trusted code, and lives in the Verifier."""

from collections.abc import Iterable, Sequence

import numpy as np

from arc_agent.readings import BarChange, BoardView, StepReading, StepReadings
from arc_agent.text import boards
from arc_agent.text.letter_steps import letters_moved
from events.actions import Action
from events.types import Step
from worldmodel.board import BoardReader, Cell
from worldmodel.board.bars import Bars
from worldmodel.board.looks import Look
from worldmodel.board.reader import Tiles
from worldmodel.board.tiles import Reading
from worldmodel.host.history import decoded


class Watcher:
    """A fold of the `timeline`. The list may grow, and each question first reads what is new."""

    def __init__(self, timeline: Sequence[Step], tiles: Tiles = ()) -> None:
        self.timeline, self.tiles = timeline, tiles
        self._reader = BoardReader(tiles)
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
        if step < len(self.timeline) - 1:
            # A reader only goes forwards.
            return Watcher(self.timeline[: step + 1], self.tiles).board(step, since, whole)
        reader = self._present()
        before = self._letters_before(since) if since and reader.fits else reader.reading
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

    def _present(self) -> BoardReader:
        for step in self.timeline[len(self._readings) :]:
            self._see(step)
        return self._reader

    def _see(self, step: Step) -> None:
        reader, bars, number = self._reader, self._reader.bars, len(self._readings)
        before, states = reader.reading, boards.bar_states(bars)
        spent = {bar: bar.spent for bar in bars.found}
        reader.see(decoded(step))
        same_level = number > 0 and step.level == self.timeline[number - 1].level
        moved = letters_moved(before, reader) if same_level and reader.fits else None
        changes = (
            BarChange(bar.follows, bar.ys, bar.xs, spent.get(bar, 0), bar.spent)
            for bar in bars.found
            if bar.trusted and bar.spent != spent.get(bar, 0)
        )
        self._readings.append(
            StepReading(
                step=number,
                bar_mask=bars.mask,
                bar_changes=tuple(changes),
                bar_news=tuple(boards.bar_news(states, bars)),
                life_lost=bars.life_lost,
                letter_lines=tuple(moved.lines if moved else ()),
                letter_pixels=np.flatnonzero(moved.pixels if moved else ()).astype(np.int16),
            )
        )
        now = reader.reading
        self._replaced.append(
            {cell: before.get(cell) for cell in before | now if before.get(cell) != now.get(cell)}
        )

    def _letters_before(self, step: int) -> Reading:
        looks: dict[Cell, Look | None] = dict(self._reader.reading)
        for replaced in reversed(self._replaced[step:]):
            looks |= replaced
        return {cell: look for cell, look in looks.items() if look}
