"""Reach the exit before the move budget runs out. Later: refills, a key and its doors, portals."""

from typing import ClassVar

import numpy as np
from arcengine import ARCBaseGame, Camera, GameAction, Level, Sprite

TILE, LEFT, TOP = 5, 2, 0
BAR_TOP, BAR_FULL, BAR_SPENT = 61, 11, 3
BACKGROUND = 5
MOVES = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}

# Each symbol's name and its picture, one hex digit a pixel.
PIECES = {
    "#": ("wall", "44444 44444 44444 44444 44444"),
    ".": ("floor", "11111 11111 11111 11111 11111"),
    "@": ("player", "19991 99999 90909 99999 19991"),
    "E": ("exit", "eeeee e111e e1e1e e111e eeeee"),
    "+": ("refill", "11111 11b11 1bbb1 11b11 11111"),
    "k": ("key", "11111 cc111 ccccc cc1c1 11111"),
    "D": ("door", "ccccc cdddc cdcdc cdddc ccccc"),
    "O": ("portal", "1fff1 f777f f7f7f f777f 1fff1"),
}

# Each level's move budget and map.
LEVELS = (
    (
        40,
        """
        ############
        ############
        ##@...#...##
        ####..#.#.##
        ##....#.#.##
        ##.####.#.##
        ##......#.##
        ##.######.##
        ##....#E..##
        ############
        ############
        ############
        """,
    ),
    (
        30,
        """
        ############
        #@....#....#
        #.###.#.##.#
        #.#...#.#..#
        #.#.###.#.##
        #...#...#..#
        ###.#.####.#
        #...#.#E...#
        #.###.######
        #.....+....#
        ############
        ############
        """,
    ),
    (
        48,
        """
        ############
        #....#.....#
        #.##.#.###.#
        #.#k.#.#E#.#
        #.##.#.#.#.#
        #......#D#.#
        ####.###...#
        #@...#...###
        #.####.#...#
        #......###.#
        ############
        ############
        """,
    ),
    (
        32,
        """
        ############
        #@...#...#k#
        #.##.#.#.#.#
        #.#+.#.#.+.#
        #.####.#####
        #...O#..+.O#
        ########.###
        #E.D.....#.#
        ######.#...#
        #+.....###.#
        ############
        ############
        """,
    ),
)


def piece(symbol: str, column: int, row: int) -> Sprite:
    name, picture = PIECES[symbol]
    pixels = [[int(digit, 16) for digit in line] for line in picture.split()]
    layer = {"floor": 0, "player": 2}.get(name, 1)
    return Sprite(pixels, name=name, x=LEFT + column * TILE, y=TOP + row * TILE, layer=layer)


def build_level(budget: int, layout: str) -> Level:
    sprites = [Sprite([[BAR_FULL] * budget] * 2, name="bar", x=LEFT, y=BAR_TOP)]
    for row, line in enumerate(layout.split()):
        for column, symbol in enumerate(line):
            if symbol not in "#.":
                sprites.append(piece(".", column, row))
            sprites.append(piece(symbol, column, row))
    return Level(sprites, grid_size=(64, 64), data={"budget": budget})


class Maze(ARCBaseGame):
    SOLID: ClassVar = {"wall", "door"}

    def __init__(self) -> None:
        super().__init__(
            "maze",
            [build_level(*level) for level in LEVELS],
            Camera(background=BACKGROUND, letter_box=BACKGROUND),
            available_actions=list(MOVES),
        )

    def on_set_level(self, level: Level) -> None:
        self.budget: int = level.get_data("budget")
        self.moves_left = self.budget

    def step(self) -> None:
        if self.action.id != GameAction.RESET:
            self.moves_left -= 1
            escaped = self.walk(*MOVES.get(self.action.id.value, (0, 0)))
            bar = self.named("bar")[0]
            bar.pixels[:] = np.where(np.arange(self.budget) < self.moves_left, BAR_FULL, BAR_SPENT)
            if escaped:
                self.next_level()
            elif self.moves_left == 0:
                self.lose()
        self.complete_action()

    def walk(self, dx: int, dy: int) -> bool:
        """Moves the player, and tells whether it has reached the exit."""
        player = self.named("player")[0]
        x, y = player.x + dx * TILE, player.y + dy * TILE
        here = [sprite for sprite in self.current_level.get_sprites() if sprite.layer == 1]
        met = next((sprite for sprite in here if (sprite.x, sprite.y) == (x, y)), None)
        if (dx, dy) == (0, 0) or (met and met.name in self.SOLID):
            return False
        player.set_position(x, y)
        if met is None:
            return False
        if met.name == "refill":
            self.moves_left = self.budget
            self.current_level.remove_sprite(met)
        elif met.name == "key":
            for sprite in [met, *self.named("door")]:
                self.current_level.remove_sprite(sprite)
        elif met.name == "portal":
            twin = next(sprite for sprite in self.named("portal") if sprite is not met)
            player.set_position(twin.x, twin.y)
        return met.name == "exit"

    def named(self, name: str) -> list[Sprite]:
        return self.current_level.get_sprites_by_name(name)
