"""Push a box onto every target. Later: several boxes, lava that kills, and lava that boxes fill."""

import numpy as np
from arcengine import ARCBaseGame, Camera, GameAction, Level, Sprite

TILE, LEFT, TOP = 6, 5, 8
BACKGROUND = 5
MOVES = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}

WALL, FLOOR, PLAYER, TARGET, BOX, PLACED_BOX, LAVA = "#.@xB*~"
# One hex digit a pixel.
PICTURES = {
    WALL: "333333 333333 333333 333333 333333 333333",
    FLOOR: "000000 000000 000000 000000 000000 000000",
    PLAYER: "00ff00 0ffff0 f5ff5f ffffff 0ffff0 0f00f0",
    TARGET: "000000 099990 090090 090090 099990 000000",
    BOX: "cccccc cbbbbc cbccbc cbccbc cbbbbc cccccc",
    PLACED_BOX: "eeeeee ebbbbe ebeebe ebeebe ebbbbe eeeeee",
    LAVA: "888888 8d88d8 888888 88d888 8888d8 888888",
}
# What a tile becomes when a box leaves it, and when one arrives.
VACATED = {BOX: FLOOR, PLACED_BOX: TARGET}
FILLED = {FLOOR: BOX, TARGET: PLACED_BOX, LAVA: FLOOR}

LEVELS = (
    """
    #########
    #########
    ##.....##
    ##@.B..##
    ##.....##
    ##...x.##
    #########
    #########
    """,
    """
    #########
    ##....###
    ##.B#..##
    ##.@B.x##
    ##..#..##
    ##x...###
    #########
    #########
    """,
    """
    #########
    #...#...#
    #@B.~..x#
    #...~...#
    #.......#
    #..~#...#
    #########
    #########
    """,
    """
    #########
    #...#####
    #.B.#...#
    #@..~..x#
    #.B.#...#
    #...#####
    #########
    #########
    """,
)


def picture(symbol: str) -> list[list[int]]:
    return [[int(digit, 16) for digit in line] for line in PICTURES[symbol].split()]


def build_level(layout: str) -> Level:
    rows = layout.split()
    blank = np.zeros((len(rows) * TILE, len(rows[0]) * TILE), dtype=np.int8)
    board = Sprite(blank, name="board", x=LEFT, y=TOP)
    return Level([board], grid_size=(64, 64), data={"rows": rows})


class Push(ARCBaseGame):
    def __init__(self) -> None:
        super().__init__(
            "push",
            [build_level(layout) for layout in LEVELS],
            Camera(background=BACKGROUND, letter_box=BACKGROUND),
            available_actions=list(MOVES),
        )

    def on_set_level(self, level: Level) -> None:
        rows = level.get_data("rows")
        self.tiles = {(x, y): tile for y, row in enumerate(rows) for x, tile in enumerate(row)}
        self.player = next(place for place, tile in self.tiles.items() if tile == PLAYER)
        self.tiles[self.player] = FLOOR
        self.draw()

    def step(self) -> None:
        if self.action.id != GameAction.RESET and self.action.id.value in MOVES:
            self.walk(*MOVES[self.action.id.value])
            self.draw()
            if TARGET not in self.tiles.values():
                self.next_level()
            elif self.tiles[self.player] == LAVA:
                self.lose()
        self.complete_action()

    def walk(self, dx: int, dy: int) -> None:
        x, y = self.player
        ahead, beyond = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)
        if self.tiles[ahead] == WALL:
            return
        if self.tiles[ahead] in VACATED:
            if self.tiles[beyond] not in FILLED:
                return
            self.tiles[ahead] = VACATED[self.tiles[ahead]]
            self.tiles[beyond] = FILLED[self.tiles[beyond]]
        self.player = ahead

    def draw(self) -> None:
        pixels = self.current_level.get_sprites_by_name("board")[0].pixels
        for (x, y), tile in (self.tiles | {self.player: PLAYER}).items():
            pixels[y * TILE : (y + 1) * TILE, x * TILE : (x + 1) * TILE] = picture(tile)
