"""Gives each look of a tile or sprite its letter, which it keeps for the whole game.

Letters go out in the order in which looks first appear, so a longer history never renames one.
Several looks share a letter when they show one thing: at another size, facing another way, or
over another floor.
"""

import string
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, permutations

import numpy as np
from numpy.typing import NDArray

from worldmodel.board.cells import Cell
from worldmodel.board.facing import Ways, guessed_ways, turned, ways_after
from worldmodel.contract import Grid
from worldmodel.perception.components import turns

UNNAMED = "?"
# Punctuation is left to world models, for things that have no look yet.
LETTERS = (
    string.ascii_uppercase
    + string.ascii_lowercase
    + string.digits
    + "".join(map(chr, range(0x100, 0x250)))
)
# The step of birth of a symbol that the world lists, and that no frame has shown.
UNBORN = -1
_MOST_LOOKS, _FEW_MOVING = 1500, 3


@dataclass(eq=False)
class Look:
    """`pixels` is -1 where unknown. `floor` is the letter that shows through at `clear`.

    A `covered` look has a mark of that floor drawn over it, and so says nothing of other floors.
    """

    pixels: Grid
    letter: str
    born: int
    floor: str = ""
    clear: NDArray[np.bool_] | None = None
    covered: bool = False

    def fits(self, pixels: Grid) -> bool:
        known = (pixels >= 0) & (self.pixels >= 0)
        return not ((pixels != self.pixels) & known).any()

    def shows(self, thing: "Look", floor: "Look") -> bool:
        """Whether this is the thing, but for the pixels that it may owe to a floor."""
        floor_colours = [*floor.pixels.flat, *thing.pixels[[0, 0, -1, -1], [0, -1, 0, -1]]]
        maybe_floor = np.isin(thing.pixels, floor_colours)
        fits = (self.pixels == thing.pixels) | (maybe_floor & (self.pixels == floor.pixels))
        return bool(fits.all() and not maybe_floor.all())

    @cached_property
    def facings(self) -> Ways:
        return guessed_ways(self.pixels)

    @property
    def facing(self) -> Cell | None:
        return self.facings[0] if self.facings else None

    def may_face(self, way: Cell | None) -> bool:
        return way is None or not self.facings or way in self.facings

    def turned_to(self, way: Cell) -> "Look":
        """A guess at a look that no frame has shown."""
        quarters = next(n for n in range(4) if self.facings[0].turned(n) == way)
        clear = None if self.clear is None else turned(self.clear, quarters)
        return replace(self, pixels=turned(self.pixels, quarters), clear=clear)


class Looks:
    """`unnamed` is the letter of the looks for which none was left. `glyphs` are the world's."""

    def __init__(self) -> None:
        self.step, self.unnamed, self.glyphs = 0, UNNAMED, ""
        # By step, the looks that first showed a known thing turned, or on another floor.
        self.variants: dict[int, list[Look]] = {}
        self.by_letter: dict[str, list[Look]] = {}
        # For each letter that has moved, the letters that it was seen to stand on.
        self.floors: dict[str, Counter[str]] = {}
        self._known: dict[tuple[int, bytes], Look] = {}

    @property
    def full(self) -> bool:
        return len(self._known) >= _MOST_LOOKS

    def known(self, pixels: Grid) -> Look | None:
        return self._known.get((len(pixels), pixels.tobytes()))

    def of(self, letter: str, shape: tuple[int, ...] | None = None) -> list[Look]:
        """The looks of a letter, or only those on tiles of one shape."""
        looks = self.by_letter.get(letter, [])
        return [look for look in looks if shape is None or look.pixels.shape == shape]

    def add(self, pixels: Grid, letter: str | None = None) -> Look:
        """A new look, under a new letter unless one is given."""
        unnamed = len(self.by_letter) == len(LETTERS) if letter is None else letter == self.unnamed
        if self.full or unnamed:
            return Look(pixels.copy(), UNNAMED, self.step)
        look = Look(pixels.copy(), letter or LETTERS[len(self.by_letter)], self.step)
        self.by_letter.setdefault(look.letter, []).append(look)
        self._known[len(pixels), pixels.tobytes()] = look
        return look

    def add_symbols(self, cells: Grid, letter: str | None = None) -> Look:
        """A new look that is no picture, and so faces no way."""
        look = self.add(cells, letter or self._letter_for(cells))
        look.facings = ()
        return look

    def _letter_for(self, cells: Grid) -> str:
        """A cell of one glyph goes by that glyph, and no other cell's letter is a glyph."""
        own = "" if np.ptp(cells) else self.glyphs[cells[0, 0] :][:1].strip(" " + UNNAMED)
        others = (letter for letter in LETTERS if letter not in self.glyphs)
        return next((k for k in chain(own, others) if k not in self.by_letter), UNNAMED)

    def add_turned(self, pixels: Grid, old: Look, view: Grid) -> Look:
        """A further look of a letter, which shows the `old` one turned as in `view`."""
        look = self.add(pixels, old.letter)
        look.facings = ways_after(old.facings, old.pixels, view)
        self.variants.setdefault(self.step, []).append(look)
        return look

    def add_tile(
        self,
        pixels: Grid,
        floors: Sequence[Look],
        arriving: Sequence[Look],
        turning: set[str],
        was: Look | None = None,
    ) -> Look:
        """A new look of a tile.

        `floors` may lie under it, `arriving` may have moved here, and `turning` are the letters
        that may face another way. The tile `was` another look a step ago.
        """
        alike = [look for look in self._known.values() if look.pixels.shape == pixels.shape]
        if same := _partly_hidden(pixels, alike):
            self._known[len(pixels), pixels.tobytes()] = same
            return same
        if old := turned_from(pixels, [look for look in alike if look.letter in turning]):
            look = self.add_turned(pixels, old, pixels)
            look.floor = old.floor
            return look
        # A thing that moves is taken for a floor only if no other fits, and only under a move.
        still = [look for look in floors if look.letter not in self.floors]
        floors = [*still, *(look for look in floors if look not in still)]
        # Where two things meet, the one that is known to move is on top.
        arriving = sorted(arriving, key=lambda look: look.letter not in self.floors)
        sprites = [*arriving, *(look for look in alike if look.letter in turning), *alike]
        usual_floors = {seen.most_common(1)[0][0] for seen in self.floors.values() if seen}
        sprites = [look for look in sprites if look.letter not in usual_floors]
        # A tile of one colour has nothing for a floor to show through.
        for sprite in (look for look in sprites if np.ptp(look.pixels)):
            moving = sprite in arriving or (bool(arriving) and sprite.letter in turning)
            for picture in turns(sprite.pixels) if sprite.letter in turning else [sprite.pixels]:
                beneath = floors if moving else still
                if pair := _two_floors(picture, pixels, beneath, sprite.letter, moving):
                    if sprite is was and self._has_come_under(pair[1], sprite, pixels, arriving):
                        look = self.add_turned(pixels, pair[1], pair[1].pixels)
                        look.floor, look.clear = sprite.letter, pair[1].pixels != pixels
                        look.covered = True
                        return look
                    look = self.add_turned(pixels, sprite, picture)
                    look.floor, look.clear = pair[1].letter, picture != pixels
                    if picture is sprite.pixels and not sprite.floor:
                        sprite.floor, sprite.clear = pair[0].letter, look.clear
                    return look
        return self.add(pixels, self._at_another_size(pixels))

    def _has_come_under(
        self, piece: Look, mark: Look, pixels: Grid, arriving: Sequence[Look]
    ) -> bool:
        """A game may draw a small mark over the piece that stands on it."""
        # Where much changes at once, a thing that has never moved is not known to have come.
        moves = piece.letter in self.floors or (piece in arriving and len(arriving) <= _FEW_MOVING)
        small = np.count_nonzero(pixels != piece.pixels) < np.count_nonzero(pixels != mark.pixels)
        return moves and bool(small) and mark.letter not in self.floors

    def _at_another_size(self, pixels: Grid) -> str | None:
        colours = set(pixels.flat) - {-1}
        others = [
            look
            for look in self._known.values()
            if len(look.pixels) != len(pixels) and set(look.pixels.flat) - {-1} == colours
        ]
        outline = _outline(pixels)
        for look in others:
            if len(colours) == 1 or np.array_equal(_outline(look.pixels), outline):
                return look.letter
        letters = {look.letter for look in others if not self.of(look.letter, pixels.shape)}
        return letters.pop() if len(letters) == 1 else None


def turned_from(pixels: Grid, looks: Iterable[Look]) -> Look | None:
    views = {(view.shape, view.tobytes()) for view in turns(pixels)}
    return next((old for old in looks if (old.pixels.shape, old.pixels.tobytes()) in views), None)


def _partly_hidden(pixels: Grid, alike: list[Look]) -> Look | None:
    """A bar may hide a part of this tile, or of the tile where the look was first seen."""
    hidden = pixels.min() < 0
    return next(
        (old for old in alike if (hidden or old.pixels.min() < 0) and old.fits(pixels)), None
    )


def _two_floors(
    old: Grid, new: Grid, floors: Sequence[Look], letter: str, moving: bool
) -> tuple[Look, Look] | None:
    """The floors over which one sprite would give these two pictures."""
    differs = old != new
    if differs.all() or not differs.any():
        return None
    # Without a move to go by, the floor must show around the sprite, and not only inside it.
    if not moving and not differs[:: len(new) - 1, :: len(new) - 1].all():
        return None
    shown = old[differs].tobytes(), new[differs].tobytes()
    seen = [(f, f.pixels[differs].tobytes()) for f in floors if f.letter != letter]
    for (first, was), (second, now) in permutations([s for s in seen if s[1] in shown], 2):
        own = ~differs & (new != first.pixels) & (new != second.pixels)
        if (was, now) == shown and own.any():
            return first, second
    return None


def _outline(pixels: Grid) -> Grid:
    """Without repeated rows and columns, which is all that a change of size adds."""
    for _ in range(2):
        pixels = pixels[np.r_[True, (pixels[1:] != pixels[:-1]).any(axis=1)]].T
    return pixels
