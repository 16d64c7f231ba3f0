"""Places each level on the screen, and paints what never moves."""

from collections import Counter
from math import cos, sin, tau
from random import Random

from arc_games.generator.looks.shapes import draw_texture
from arc_games.generator.runtime.world import Json

# The two colours of the floor, the two of the walls, and the colour outside them.
Surfaces = tuple[str, str, str]
# The budget bar and a gap take this many pixels on any side.
_MARGIN = 2
_ROOM = 64 - 2 * _MARGIN


def tile_for(levels: list[Json], least: int, random: Random) -> int:
    """A tile size at which every board fits, with one more row above it for the goal."""
    columns = max(level["width"] for level in levels)
    rows = max(len(level["cells"]) // level["width"] for level in levels)
    largest = min(7, _ROOM // columns, (_ROOM - 1) // (rows + 1))
    return random.choice([largest, largest, max(largest - 1, least)])


def lay_out_boards(
    levels: list[Json], tile: int, surfaces: Surfaces, trim: str, random: Random
) -> None:
    floor, wall, outside = surfaces
    on_floor, on_wall = draw_texture(tile, random), draw_texture(tile, random)
    framed, centred = random.random() < 0.35, random.random() < 0.5
    for level in levels:
        width, cells = level["width"], level["cells"]
        wide, high = width * tile, len(cells) // width * tile
        across, down = (0.5, 0.3) if centred else (random.random(), random.random())
        left = _MARGIN + round((_ROOM - wide) * across)
        top = _MARGIN + tile + 1 + round((_ROOM - high - tile - 1) * down)
        canvas = [[outside] * 64 for _ in range(64)]
        for y in range(high):
            for x in range(wide):
                if cells[y // tile * width + x // tile] == ".":
                    colour = floor[on_floor(x, y)]
                elif framed and min(x, y, wide - 1 - x, high - 1 - y) == 0:
                    colour = trim
                else:
                    colour = wall[on_wall(x, y)]
                canvas[top + y][left + x] = colour
        level |= {"origin": [left, top], "backdrop": ["".join(row) for row in canvas]}


def lay_out_machines(
    levels: list[Json], tile: int, surfaces: Surfaces, buttons: set[str], random: Random
) -> Json:
    """Gauges go above and buttons below, at uneven places. Returns more of the game's look."""
    floor, wall, outside = surfaces
    style = random.choice(["columns", "rows"] + ["dials"] * 2 * (tile == 5))
    notch = {"columns": (random.randint(4, 7), 2), "rows": (3, 4), "dials": (2, 2)}[style]
    on_wall = draw_texture(tile, random)
    for level in levels:
        canvas = [[outside] * 64 for _ in range(64)]
        for y in range(_MARGIN, 64 - _MARGIN):
            for x in range(_MARGIN, 64 - _MARGIN):
                canvas[y][x] = floor[0] if y < 46 else wall[0]
            if y == 46:
                canvas[y][_MARGIN:-_MARGIN] = [wall[on_wall(x, y)] for x in range(_ROOM)]
        count = len(level["sizes"])
        gauges = [
            _gauge(style, n, count, size, notch, random) for n, size in enumerate(level["sizes"])
        ]
        for notches, _ in gauges:
            for x, y, _, _ in notches:
                for row in canvas[y : y + notch[1]]:
                    row[x : x + notch[0]] = wall[0] * notch[0]
        pitch = 58 // sum(name in buttons for name, _, _ in level["things"])
        corners, placed = [], Counter[int | None]()
        for name, gauge, _ in level["things"]:
            if name in buttons:
                x = 4 + placed[None] * pitch + random.randrange(pitch - tile)
                corners.append([x, random.randint(50, 60 - tile)])
                placed[None] += 1
            else:
                corners.append(gauges[gauge][1])
        level |= {"notches": [notches for notches, _ in gauges], "corners": corners}
        level["backdrop"] = ["".join(row) for row in canvas]
    return {"notch": notch, "filled": style != "dials" and random.random() < 0.6}


def _gauge(
    style: str, number: int, count: int, size: int, notch: tuple[int, int], random: Random
) -> tuple[list[list[int]], list[int]]:
    """The corner of each notch with that of a mark beside it, and a corner for a badge."""
    if style == "columns":
        pitch = 58 // count
        x, y = 6 + number * pitch + random.randrange(pitch - 10), random.randint(30, 34)
        return [[x, y - 3 * n, x - 3, y - 3 * n] for n in range(size)], [x, y + 3]
    if style == "rows":
        pitch = 42 // count
        x, y = random.randint(12, 22), 6 + number * pitch + random.randrange(pitch - 8)
        return [[x + 4 * n, y, x + 4 * n, y - 3] for n in range(size)], [x - 8, y - 1]
    x = 15 + 29 * (number % 2) + random.randint(-2, 4)
    y = 12 + 22 * (number // 2) + (random.randint(0, 20) if count == 2 else 0)
    rays = [(sin(tau * n / size), -cos(tau * n / size)) for n in range(size)]
    notches = [
        [
            round(centre + radius * part)
            for radius in (6.4, 9.4)
            for centre, part in zip((x, y), ray, strict=True)
        ]
        for ray in rays
    ]
    return notches, [x - 1, y - 2]
