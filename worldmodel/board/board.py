"""The state that a world model's rules work on."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from events.actions import Action
from worldmodel.board.cells import Cell, connected
from worldmodel.board.facing import WAY_NAMES
from worldmodel.board.layout import NOTHING, Layout
from worldmodel.board.text import rows_or_sprites
from worldmodel.contract import Grid

Cells = Cell | Iterable[Cell]
Paint = tuple[Any, NDArray[Any]]
_INDEX = {slice, np.ndarray}
# The value that holds (cell, letter, way) for each thing that faces otherwise than it was read. As
# a value, it is part of a state's key with no more ado.
FACINGS = "facings of things"


class Board:
    """Letters in cells, with one thing on top of another, and any values of the world model's.

    A board never changes: each edit gives a new one. It holds only its differences from the
    level's first frame, so copying and hashing it take little time however large the level is.
    Off a grid, a cell is the pixel at the top left of a sprite.
    """

    __slots__ = ("_layout", "_paints", "_turned", "changes", "values")

    def __init__(
        self,
        layout: Layout,
        changes: dict[Cell, str] | None = None,
        values: dict[str, Any] | None = None,
        paints: tuple[Paint, ...] = (),
        turned: frozenset[str] = frozenset(),
    ) -> None:
        # Only the letters that the world model has `turned` are drawn and judged by their facing.
        self._layout, self._paints, self._turned = layout, paints, turned
        self.changes, self.values = changes or {}, values or {}

    def __getitem__(self, cell: Cell) -> str:
        """The letter on top. It is a space where there is nothing."""
        stack = self.changes.get(cell)
        if stack is not None:
            return stack[-1] if stack else self._layout.floor(cell)
        if stack := self._layout.stacks.get(cell):
            return stack[-1]
        if isinstance(cell, int):
            raise TypeError("a board takes a cell, as in board[x, y]; board.all() lists its cells")
        return NOTHING

    def __contains__(self, letters: Collection[str]) -> bool:
        return bool(self.all(letters))

    def under(self, cell: Cell) -> str:
        """The letter that would show if the top one were removed."""
        return self._stack(cell)[-2:-1] or self._layout.floor(cell)

    def all(self, letters: Collection[str] | None = None) -> list[Cell]:
        """The cells that have one of these letters on top, or any letter, in sorted order."""
        changes, places = self.changes, self._layout.places
        wanted = places if letters is None else letters
        found = [cell for k in wanted for cell in places.get(k, ()) if cell not in changes]
        for cell, stack in changes.items():
            top = stack[-1:] or self._layout.floor(cell)
            if top in wanted or (letters is None and top != NOTHING):
                found.append(cell)
        return sorted(found)

    def find(self, letters: Collection[str]) -> Cell | None:
        """The first of `all(letters)`, or None."""
        found = self.all(letters)
        return found[0] if found else None

    def groups(self, letters: Collection[str]) -> list[list[Cell]]:
        """`all(letters)`, in groups that are joined side to side."""
        return connected(self.all(letters))

    def move(self, cells: Cells, by: Cell) -> "Board":
        """Move the top letter of one cell, or of several at once, onto what lies `by` away."""
        lifted = [(cell, self._stack(cell)) for cell in _many(cells)]
        stacks = {cell: stack[:-1] for cell, stack in lifted}
        for cell, stack in lifted:
            to = cell + by
            stacks[to] = (stacks[to] if to in stacks else self._stack(to)) + stack[-1:]
        moved = self._with(stacks)
        if FACINGS in self.values or self._layout.facing_several_ways:
            ways = {(cell + by, stack[-1:]): self.facing_of(cell) for cell, stack in lifted}
            return moved._with_facings(ways)
        return moved

    def put(self, cells: Cells, letter: str) -> "Board":
        return self._with({cell: self._stack(cell) + letter for cell in _many(cells)})

    def remove(self, cells: Cells) -> "Board":
        return self.replace(cells, "")

    def replace(self, cells: Cells, letter: str) -> "Board":
        return self._with({cell: self._stack(cell)[:-1] + letter for cell in _many(cells)})

    def facing_of(self, cell: Cell) -> Cell | None:
        """The way that the top thing faces, as in `MOVES`. None if it looks the same every way."""
        (cell,) = _many(cell)
        return self._facing(cell, self[cell])

    def turn_to(self, cells: Cells, way: Cell) -> "Board":
        if way not in WAY_NAMES:
            raise ValueError(f"{way} is no way to face: give one of the values of MOVES")
        return self._turn({cell: Cell(*way) for cell in _many(cells)})

    def turn_by(self, cells: Cells, quarters: int) -> "Board":
        """Turn each top thing clockwise, or the other way if `quarters` is negative."""
        ways = {}
        for cell in _many(cells):
            if (way := self.facing_of(cell)) is None:
                raise ValueError(f"{self[cell]} at {cell} faces no way yet: use turn_to")
            ways[cell] = way.turned(quarters)
        return self._turn(ways)

    def set(self, **values: Any) -> "Board":
        """With hashable values that are part of the state. They are read as attributes."""
        values = self.values | _checked(values)
        return Board(self._layout, self.changes, values, self._paints, self._turned)

    def keep(self, **constants: Any) -> "Board":
        """With facts that hold for the whole level, for `ground`. They are read as attributes."""
        self._layout.constants.update(_checked(constants))
        return self

    def paint(self, where: Any, pixels: ArrayLike) -> "Board":
        """With pixels drawn over the letters, at cells or a numpy index. -1 claims nothing.

        `pixels` is a colour or a picture. Cells may have a picture each, and a mask a whole frame.
        """
        picture, paints = np.asarray(pixels), list[Paint]()
        if isinstance(where, np.ndarray):
            paints.append((where, np.broadcast_to(picture, where.shape)[where]))
        elif isinstance(where, slice) or (type(where) is tuple and _INDEX & {*map(type, where)}):
            paints.append((where, picture))
        else:
            for n, cell in enumerate(_many(where)):
                paints.append((self.box(cell), picture[n] if picture.ndim == 3 else picture))
        return Board(
            self._layout, self.changes, self.values, (*self._paints, *paints), self._turned
        )

    @property
    def level(self) -> int:
        return self._layout.level

    @property
    def frame(self) -> Grid:
        """The frame that the board was read from."""
        return self._layout.frame

    @property
    def start(self) -> "Board":
        """The board as it was read at the level's start, or after the last RESET."""
        return Board(self._layout.first or self._layout)

    def box(self, cell: Cell) -> tuple[slice, slice]:
        """The numpy index of a tile, or of the box of a sprite."""
        return self._layout.box(cell, None if self._layout.on_grid else self.look(cell).shape)

    def look(self, what: Cell | str) -> Grid:
        """The pixels of a letter, or of a cell's top letter. They are -1 where nothing is known."""
        layout = self._layout
        if not isinstance(what, str) and what in layout.reading and what not in self.changes:
            return layout.reading[what].pixels
        letter, shape = what if isinstance(what, str) else self[what], layout.tile_shape
        looks = layout.seen.looks.of(letter, shape if layout.on_grid else None)
        return looks[0].pixels if looks else np.full(shape, -1, np.int8)

    def pixels(self, cell: Cell) -> list[Cell]:
        """The pixels that a tile or sprite covers."""
        rows, columns = self.box(cell)
        covered = np.argwhere(self.look(cell) >= 0).tolist()
        return [Cell(columns.start + x, rows.start + y) for y, x in covered]

    def cell(self, click: Any) -> Cell | None:
        """The tile or sprite at the pixel `click.x`, `click.y`, or None if there is none."""
        if click.x is None:
            return None
        if not self._layout.on_grid:
            return next((c for c in self.all() if (click.x, click.y) in self.pixels(c)), None)
        (height, width), (_, x, y) = self._layout.tile_shape, self._layout.lattice
        cell = Cell((click.x - x) // width, (click.y - y) // height)
        return cell if cell in self._layout.stacks else None

    def click(self, cell: Cell) -> Action:
        """A click on the middle of a tile or sprite."""
        if not (clicks := self._layout.seen.world.positional_ids):
            raise ValueError("no action of this world takes a position")
        (rows, columns), (height, width) = self.box(cell), self.frame.shape
        x, y = (columns.start + columns.stop) // 2, (rows.start + rows.stop) // 2
        if not self._layout.on_grid:
            x, y = min(self.pixels(cell), key=lambda pixel: abs(pixel.x - x) + abs(pixel.y - y))
        return Action(clicks[0], min(max(x, 0), width - 1), min(max(y, 0), height - 1))

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name not in self.__slots__:
            if name in self.values:
                return self.values[name]
            if name in self._layout.constants:
                return self._layout.constants[name]
        raise AttributeError(f"the board has no {name!r}: give it one with set or keep")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board) or self._layout is not other._layout:
            return False
        return self.changes == other.changes and self.values == other.values

    def __hash__(self) -> int:
        return hash((frozenset(self.changes.items()), frozenset(self.values.items())))

    def __deepcopy__(self, memo: object) -> "Board":
        return self

    def __repr__(self) -> str:
        letters = rows_or_sprites({cell: self[cell] for cell in self.all()}, self._layout.on_grid)
        return "\n".join([letters, *(f"{name} = {value!r}" for name, value in self.values.items())])

    def _edits_since(self, before: "Board") -> list[tuple[str, str]]:
        """The old and the new stack of each cell that differs."""
        cells = {cell for cell, _ in self.changes.items() ^ before.changes.items()}
        return [(before._stack(cell), self._stack(cell)) for cell in cells]

    def _stack(self, cell: Cell) -> str:
        stack = self.changes.get(cell)
        return self._layout.stacks.get(cell, "") if stack is None else stack

    def _with(self, stacks: dict[Cell, str]) -> "Board":
        changes, first = self.changes | stacks, self._layout.stacks
        for cell, stack in stacks.items():
            if stack == first.get(cell, ""):
                del changes[cell]
        board = Board(self._layout, changes, self.values, self._paints, self._turned)
        return board._with_facings({}) if FACINGS in self.values else board

    def _facing(self, cell: Cell, letter: str) -> Cell | None:
        ways = (way for *thing, way in self.values.get(FACINGS, ()) if thing == [cell, letter])
        return next(ways, None) or self._layout.facing(cell, letter)

    def _turn(self, ways: dict[Cell, Cell]) -> "Board":
        board = self._with_facings({(cell, self[cell]): way for cell, way in ways.items()})
        board._turned = self._turned | {self[cell] for cell in ways}
        return board

    def _with_facings(self, new: Mapping[tuple[Cell, str], Cell | None]) -> "Board":
        """Things that are gone, or face as they were read, are left out, so equal means equal."""
        values = dict(self.values)
        ways = {(cell, letter): way for cell, letter, way in values.pop(FACINGS, ())} | dict(new)
        if facings := frozenset(
            (cell, letter, way)
            for (cell, letter), way in ways.items()
            if way and letter in self._stack(cell) and way != self._layout.facing(cell, letter)
        ):
            values[FACINGS] = facings
        return Board(self._layout, self.changes, values, self._paints, self._turned)


_RESERVED = frozenset(dir(Board))


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    if not _RESERVED.isdisjoint(values):
        raise ValueError(f"board.{min(_RESERVED & values.keys())} exists: choose another name")
    return values


def _many(cells: Any) -> Iterable[Cell]:
    if type(cells) is Cell:
        return (cells,)
    if cells is None:
        raise TypeError("the cell is None: find gives None where the letter is not on the board")
    if isinstance(cells, tuple) and cells and not isinstance(cells[0], tuple):
        return (Cell(*cells),)
    return [cell if type(cell) is Cell else Cell(*cell) for cell in cells]
