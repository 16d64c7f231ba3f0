"""A world of pieces that move between the cells of a grid."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from arc_games.generator.runtime.world import Area, Face, Kind, Picture, Rule, World

UP, RIGHT, DOWN, LEFT = range(4)
KEYS = {1: UP, 2: DOWN, 3: LEFT, 4: RIGHT}
USE_KEY = 5
# Cells are numbered row by row. A piece's cell is stored as it is, and this means "none".
NOWHERE = -1
HERO, CRATE = Kind("hero", "piece"), Kind("crate", "piece")
# These hooks receive a piece, then a cell or another piece, then a direction.
Hook = Callable[[int, int, int], object]


@lru_cache(maxsize=8)
def neighbours(width: int, cells: str) -> list[list[int]]:
    """For each cell, the floor cell in each direction. Only a rule can cross the outer edge."""
    height = len(cells) // width
    return [
        [
            y * width + x
            if 0 <= x < width and 0 <= y < height and cells[y * width + x] == "."
            else NOWHERE
            for x, y in ((column, row - 1), (column + 1, row), (column, row + 1), (column - 1, row))
        ]
        for row in range(height)
        for column in range(width)
    ]


class Board(World):
    """Pieces come first among the things, and `values[n]` is the cell of piece n."""

    def prepare(self) -> None:
        self.width: int = self.level["width"]
        self.links = neighbours(self.width, self.level["cells"])
        pieces = [thing for thing in self.things if self.kinds[thing.kind].role == "piece"]
        self.values += [piece.place for piece in pieces]
        self.piece_count = len(pieces)
        self.heroes = [thing.number for thing in self.all("hero")]
        self.crates = [thing.number for thing in self.all("crate")]
        self.marked = {thing.place for thing in self.things[self.piece_count :]}
        # A target is never put where it would hide a thing, or be hidden by one at the start.
        self.taken = {thing.place for thing in self.things}
        self.twists: set[str] = set()
        self.active = self.slot("active hero")
        # A piece enters a cell only if its gate agrees. A barrier is shut until a rule says more.
        self.gates: dict[int, Hook] = {
            thing.place: lambda *_: False
            for thing in self.things
            if self.kinds[thing.kind].role == "barrier"
        }
        self.arrivals: dict[int, Hook] = {}
        self.departures: dict[int, Hook] = {}
        self.bumps: list[Hook] = []
        self.walked: list[Hook] = []
        self.steering: list[Callable[[int], int]] = []
        self.stride: Callable[[int, int], bool] = self.move
        # Which pieces each effect applies to. A twist can add to the heroes.
        self.subjects: dict[str, set[int]] = defaultdict(lambda: set(self.heroes))

    def walk(self, direction: int) -> None:
        """Move the active hero as the player asked."""
        for steer in self.steering:
            direction = steer(direction)
        hero = self.values[self.active]
        origin = self.values[hero]
        self.stride(hero, direction)
        for hook in self.walked:
            hook(hero, origin, direction)

    def move(self, piece: int, direction: int) -> bool:
        values = self.values
        cell = self.links[values[piece]][direction]
        if cell == NOWHERE or self.dead or values[piece] == NOWHERE:
            return False
        if cell in self.gates and not self.gates[cell](piece, cell, direction):
            return False
        if cell in values[: self.piece_count]:
            other = values.index(cell)
            for bump in self.bumps:
                if bump(piece, other, direction):
                    break
            if self.occupied(cell) or values[piece] == NOWHERE:
                return False
        self.put(piece, cell, direction)
        return True

    def put(self, piece: int, cell: int, direction: int) -> None:
        origin = self.values[piece]
        self.values[piece] = cell
        if origin in self.departures:
            self.departures[origin](piece, origin, direction)
        self.record()
        if cell in self.arrivals:
            self.arrivals[cell](piece, cell, direction)

    def record(self) -> None:
        if self.film is not None:
            self.film.append(self.pictures())

    def occupied(self, cell: int) -> bool:
        return cell in self.values[: self.piece_count]

    def on_visit(self, cell: int, effect: Callable[[], object]) -> None:
        """Call `effect` whenever a hero arrives on the cell."""
        self.arrivals[cell] = lambda piece, *_: piece in self.heroes and effect()

    def fatal_meeting(self, enemy: int, piece: int, other: int, direction: int) -> bool:
        if enemy in (piece, other) and (piece in self.heroes or other in self.heroes):
            self.dead = True
        return self.dead

    def shortfall(self, pieces: list[int], cells: tuple[int, ...]) -> int:
        """The distance from each cell to the nearest of the pieces, added up."""
        places = [self.values[piece] for piece in pieces]
        return sum(min(self.apart(cell, place) for place in places) for cell in cells)

    def nearest(self, cells: list[int]) -> int:
        return min((self.shortfall(self.heroes, (cell,)) for cell in cells), default=0)

    def apart(self, cell: int, other: int) -> int:
        (y, x), (v, u) = divmod(cell, self.width), divmod(other, self.width)
        return abs(x - u) + abs(y - v)

    def corner(self, cell: int) -> tuple[int, int]:
        """A cell's first pixel. Negative cells are in a row above the board, for goals to use."""
        (left, top), tile = self.level["origin"], self.look["tile"]
        row, column = divmod(cell, self.width)
        return left + column * tile, top + row * tile - (row < 0)

    def area(self, cell: int) -> Area:
        return *self.corner(cell), self.look["tile"], self.look["tile"]

    def picture(self, name: str, kind: str, cell: int, face: Face, layer: int = 1) -> Picture:
        return Picture(name, *self.corner(cell), layer, self.rows(kind, face))

    def own_pictures(self) -> list[Picture]:
        pictures = []
        for thing in self.things:
            is_piece, face = thing.number < self.piece_count, self.face_of(thing)
            cell = self.values[thing.number] if is_piece else thing.place
            if cell != NOWHERE and not face.hidden and self.kinds[thing.kind].role != "gap":
                name = f"{thing.kind}-{thing.number}"
                pictures.append(self.picture(name, thing.kind, cell, face, 3 if is_piece else 1))
        return pictures


BoardRule = Rule[Board]
