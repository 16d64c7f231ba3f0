"""Splits a board into variables, and records which of them a world model reads."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from operator import attrgetter
from typing import Any

from worldmodel.board.board import Board, Cells, _many
from worldmodel.board.cells import Cell, connected
from worldmodel.search.tuned.reads import Reads, shape
from worldmodel.search.tuned.space import Unfit
from worldmodel.search.tuned.variables import Numbering

_LARGEST_UNMOVED = 40


class BoardVariables:
    """A piece is a letter whose cells all move together. The ground is what lies under pieces.

    A row holds the pieces, then the board's values, and then a few bits for each cell that is of a
    kind whose ground was seen to change. `room` multiplies those bits.
    """

    def __init__(
        self, samples: Sequence[Board], room: int, distance: Callable[[Board], float]
    ) -> None:
        self.reads, self.rest, self._start = Reads(), Numbering(), samples[0]
        start, self._stacks = samples[0], samples[0]._layout.stacks
        self._letters = [k for k in sorted(start._layout.places) if _is_piece(k, samples, distance)]
        self.word_of = {letter: word for word, letter in enumerate(self._letters)}
        self._first = [frozenset(start._layout.places.get(letter, ())) for letter in self._letters]
        self._bare = {cell: self._ground(stack) for cell, stack in self._stacks.items()}
        self._bared = [{cell: self._bare[cell] for cell in cells} for cells in self._first]
        self._covered = {cell: bare for each in self._bared for cell, bare in each.items()}
        changed = {cell for board in samples for cell, _ in self._ground_changes(board)}
        kinds = {self._bare.get(cell) for cell in changed}
        changed |= {cell for cell, ground in self._bare.items() if ground in kinds}
        self.pieces, self.variables = range(len(self._letters)), range(len(self._letters) + 1)
        bits = min(2 * room, 16)
        self.places = {
            cell: (len(self.variables) + n * bits // 16, n * bits % 16, (1 << bits) - 1)
            for n, cell in enumerate(sorted(changed))
        }
        self.cells = list(self.places.values())
        self.size = len(self.variables) + (len(changed) * bits + 15) // 16
        self._grounds = {cell: Numbering(1 << bits) for cell in changed}
        self._cells_of = defaultdict[int, list[tuple[Cell, int, int]]](list)
        for cell, (word, shift, mask) in self.places.items():
            self._grounds[cell](self._bare.get(cell, ""))
            self._cells_of[word].append((cell, shift, mask))

    def unpack(self, row: list[int], traced: bool = False) -> Board:
        sets, stacks = self.reads.sets, dict[Any, str]()
        for word in range(len(self.variables), self.size):
            for cell, shift, mask in self._cells_of[word] if row[word] else ():
                if code := row[word] >> shift & mask:
                    stacks[cell] = self._grounds[cell].values[code]
        moved = [word for word in self.pieces if sets[row[word]] != self._first[word]]
        for word in self.pieces:
            if word in moved:
                stacks = self._bared[word] | stacks
            elif stacks:
                for cell in self._first[word].intersection(stacks):
                    stacks[cell] += self._letters[word]
        # A guess at a piece's goal may overlap a piece that has not moved, and then lies on top.
        for word in moved:
            for cell in sets[row[word]]:
                stacks[cell] = stacks.get(cell, self._stacks.get(cell, "")) + self._letters[word]
        self.reads.read(len(self._letters))
        changes = {cell: new for cell, new in stacks.items() if new != self._stacks.get(cell, "")}
        values = dict(self.rest.values[row[len(self._letters)]])
        board = Board(self._start._layout, changes, values, (), self._start._turned)
        return TracedBoard(board, self) if traced else board

    def pack(self, state: Any, before: list[int] | None = None) -> list[int]:
        """With `before`, the state comes from a traced one, and what it replaced is read."""
        if not isinstance(state, Board) or state._layout is not self._start._layout:
            raise Unfit
        if type(state) is TracedBoard:
            state = state.real
        else:
            self.reads.read_all(range(self.size))
        pieces = [set(cells.difference(state.changes)) for cells in self._first]
        for cell, stack in state.changes.items():
            if stack[-1:] in self.word_of:
                pieces[self.word_of[stack[-1]]].add(cell)
        row = [self.reads.number(frozenset(cells)) for cells in pieces]
        self.reads.read_all(word for word in self.pieces if before and row[word] != before[word])
        row += [self.rest(frozenset(state.values.items()))] + [0] * (self.size - len(row) - 1)
        for cell, ground in self._ground_changes(state):
            if cell not in self.places:
                raise Unfit
            word, shift, _ = self.places[cell]
            row[word] |= self._grounds[cell](ground) << shift
        return row

    def look(self, cells: Iterable[Cell]) -> None:
        cells = frozenset(cells)
        self.reads.probe(cells)
        for word, shift, mask in filter(None, map(self.places.get, cells)):
            self.reads.read(word, mask << shift)

    def look_for(self, letter: str, board: Board) -> None:
        if letter in self.word_of:
            self.reads.read(self.word_of[letter])
            return
        self.reads.read_all(range(len(self.variables), self.size))
        bare = self._covered | {cell: self._ground(stack) for cell, stack in board.changes.items()}
        self.reads.probe(frozenset(Board(board._layout, bare).all(letter)))

    def _ground(self, stack: str) -> str:
        return stack[:-1] if stack[-1:] in self.word_of else stack

    def _ground_changes(self, board: Board) -> list[tuple[Cell, str]]:
        grounds = ((cell, self._ground(stack)) for cell, stack in board.changes.items())
        return [(cell, ground) for cell, ground in grounds if ground != self._bare.get(cell, "")]


def _is_piece(letter: str, samples: Sequence[Board], distance: Callable[[Board], float]) -> bool:
    """One that has not moved yet is probably a piece if it is small, whole and no target."""
    if not (first := samples[0].all(letter)):
        return False
    form, moved = shape(first), False
    for board in samples:
        if (cells := board.all(letter)) != first:
            if shape(cells) != form:
                return False
            moved = True
    if moved or len(first) > _LARGEST_UNMOVED or len(connected(first)) > 1:
        return moved
    # What holds the first cell is a wall or a floor, which no sub-problem can do without.
    if min(samples[0]._layout.stacks) in first:
        return False
    start, away = samples[0], distance(samples[0])
    covered = (
        start.remove(start.all(k)).put(first, k) for k in start._layout.places if k != letter
    )
    return all(distance(board) >= away for board in covered)


def _at_cells(name: str) -> Callable[..., Any]:
    """Return a method that reads or edits the board only at the cells that it is given."""

    def method(self: "TracedBoard", cells: Cells, *others: Any, **named: Any) -> Any:
        cells = list(_many(cells))
        self._variables.look(cells)
        return TracedBoard(getattr(self.real, name)(cells, *others, **named), self._variables)

    return method


class TracedBoard(Board):
    """Any method that is not defined here goes through `changes`, and so reads the whole board."""

    __slots__ = ("_variables", "real")
    _layout, _paints, _turned, values = (
        property(attrgetter(f"real.{name}")) for name in ("_layout", "_paints", "_turned", "values")
    )
    put, replace, turn_to, turn_by = map(_at_cells, ("put", "replace", "turn_to", "turn_by"))

    def __init__(self, real: Board, variables: BoardVariables) -> None:
        self.real, self._variables = real, variables

    @property
    def changes(self) -> dict[Cell, str]:  # type: ignore[override]
        self._variables.reads.read_all(range(self._variables.size))
        return self.real.changes

    def __getitem__(self, cell: Cell) -> str:
        self._variables.look((cell,))
        return self.real[cell]

    def _stack(self, cell: Cell) -> str:
        self._variables.look((cell,))
        return self.real._stack(cell)

    def _edits_since(self, before: Board) -> list[tuple[str, str]]:
        """Every cell that was edited has been read."""
        if type(before) is not TracedBoard:
            return super()._edits_since(before)
        return self.real._edits_since(before.real)

    def __contains__(self, letters: Collection[str]) -> bool:
        first = (cell for letter in letters for cell in self._layout.places.get(letter, ()))
        return any(self[cell] in letters for cell in first) or bool(self.all(letters))

    def all(self, letters: Collection[str] | None = None) -> list[Cell]:
        if letters is None:
            return super().all()
        for letter in letters:
            self._variables.look_for(letter, self.real)
        return self.real.all(letters)

    def move(self, cells: Cells, by: Cell) -> Board:
        cells = list(_many(cells))
        self._variables.look([*cells, *(cell + by for cell in cells)])
        return TracedBoard(self.real.move(cells, by), self._variables)

    def set(self, **values: Any) -> Board:
        return TracedBoard(self.real.set(**values), self._variables)
