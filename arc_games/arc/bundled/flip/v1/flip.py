"""Light every tile. A click flips a tile; later, marked tiles flip some neighbours too."""

from arcengine import ARCBaseGame, Camera, GameAction, Level, Sprite

PITCH, LEFT, TOP = 8, 12, 12
BACKGROUND, DARK, LIT, MARK = 5, 9, 11, 0

# Each kind's mark, and the tiles that a click on it flips beside itself, as (dx, dy).
KINDS = {
    "o": ("..... ..... ..... ..... .....", ()),
    "h": ("..... ..... ##### ..... .....", ((-1, 0), (1, 0))),
    "p": ("..#.. ..#.. ##### ..#.. ..#..", ((-1, 0), (1, 0), (0, -1), (0, 1))),
    "x": ("#...# .#.#. ..#.. .#.#. #...#", ((-1, -1), (1, -1), (-1, 1), (1, 1))),
}

# A capital letter is a lit tile, and a dot is no tile.
LEVELS = (
    """
    .....
    .oOo.
    .OOO.
    .OoO.
    .....
    """,
    """
    .....
    hHhhH
    .....
    Hhhh.
    .....
    """,
    """
    .....
    .pPP.
    .PpP.
    .PPp.
    .....
    """,
    """
    .....
    .xPx.
    .pXH.
    .Xpx.
    .....
    """,
)


def picture(symbol: str) -> list[list[int]]:
    colour = LIT if symbol.isupper() else DARK
    mark = KINDS[symbol.lower()][0].split()
    inner = [[colour, *(MARK if dot == "#" else colour for dot in line), colour] for line in mark]
    return [[colour] * 7, *inner, [colour] * 7]


def build_level(layout: str) -> Level:
    tiles = {
        (x, y): symbol
        for y, row in enumerate(layout.split())
        for x, symbol in enumerate(row)
        if symbol != "."
    }
    sprites = [
        Sprite(picture(symbol), name=f"{x},{y}", x=LEFT + x * PITCH, y=TOP + y * PITCH)
        for (x, y), symbol in tiles.items()
    ]
    return Level(sprites, grid_size=(64, 64), data={"tiles": tiles})


class Flip(ARCBaseGame):
    def __init__(self) -> None:
        super().__init__(
            "flip",
            [build_level(layout) for layout in LEVELS],
            Camera(background=BACKGROUND, letter_box=BACKGROUND),
            available_actions=[6],
        )

    def on_set_level(self, level: Level) -> None:
        self.tiles: dict[tuple[int, int], str] = dict(level.get_data("tiles"))

    def step(self) -> None:
        if self.action.id == GameAction.ACTION6:
            self.click(self.action.data.get("x", 0), self.action.data.get("y", 0))
            if all(symbol.isupper() for symbol in self.tiles.values()):
                self.next_level()
        self.complete_action()

    def click(self, x: int, y: int) -> None:
        """The gap to a tile's right and below it counts as that tile."""
        column, row = (x - LEFT) // PITCH, (y - TOP) // PITCH
        if (column, row) not in self.tiles:
            return
        for dx, dy in ((0, 0), *KINDS[self.tiles[column, row].lower()][1]):
            place = (column + dx, row + dy)
            if place in self.tiles:
                self.tiles[place] = self.tiles[place].swapcase()
                sprite = self.current_level.get_sprites_by_name(f"{place[0]},{place[1]}")[0]
                sprite.pixels[:] = picture(self.tiles[place])
