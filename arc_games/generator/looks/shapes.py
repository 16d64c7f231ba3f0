"""Draws the sprites of a game, so that no two kinds share a shape."""

from collections.abc import Callable
from operator import ne
from random import Random

from arc_games.generator.runtime.world import Role

Rows = list[str]


def draw_sprite(
    role: Role, side: int, used: set[str], least_difference: int, random: Random
) -> tuple[Rows, Rows]:
    """A plain and a changed picture, in the main colour M and the second colour S."""
    while True:
        plain = _plain(role, side, random)
        text = "".join(plain)
        is_new = all(sum(map(ne, text, other)) >= least_difference for other in used)
        if text.count("M") < side:
            continue
        if is_new:
            break
        # Some roles have few shapes, so the demand slowly eases, until one may even return.
        least_difference -= random.random() < 0.01
        if not least_difference:
            break
    used.add(text)
    if role == "barrier":
        return plain, _picture(side, lambda x, y: "M" if _corner(x, y, side) else ".")
    return plain, [row.translate(str.maketrans("MS", "SM")) for row in plain]


def draw_texture(side: int, random: Random) -> Callable[[int, int], bool]:
    """Which pixels of a floor, wall or background have its second colour."""
    textures: list[Callable[[int, int], bool]] = [
        lambda x, y: (x // side + y // side) % 2 == 0,
        lambda x, y: x % side == 0 or y % side == 0,
        lambda x, y: x % side == y % side == side // 2,
        lambda x, y: y % side == side - 1,
        lambda x, y: (x + y) % side == 0,
        lambda x, y: y % 3 == 0 or (x + y // 3 * 3) % 6 == 0,
    ]
    return random.choice(textures) if random.random() < 0.55 else lambda x, y: False


def _plain(role: Role, side: int, random: Random) -> Rows:
    """Pieces leave their corners open, and targets fill theirs, so both show when they meet."""
    motif, last = _motif(side, random), side - 1
    wide, backed = random.random() < 0.5, random.random() < 0.5
    backing = "S" if backed else "."

    def pixel(x: int, y: int) -> str:
        edge, across, down = min(x, y, last - x, last - y), abs(2 * x - last), abs(2 * y - last)
        match role:
            case "piece":
                if _corner(x, y, side) or (y > side // 2 and not edge and motif(x, y)):
                    return "."
                return "S" if y in (backed, 1) and across <= 1 + (wide and side > 4) else "M"
            case "arrow":
                outline = across <= 2 * y + 1 - 2 * (side == 5)
                hollow = across <= 2 * y - (5 if side > 5 else 3) if wide else y == last
                return "M" if outline and not hollow else backing
            case "target":
                return "M" if edge == 0 else backing if motif(x, y) else "."
            case "item" | "badge":
                if edge == 0 and (min(across, down) > 1 or (side > 4 and not wide)):
                    return "."
                return "S" if motif(x, y) else "M"
            case "floor":
                return "M" if motif(x, y) else backing
            case _:
                return "S" if edge and motif(x, y) else "M"

    return _picture(side, pixel)


def _motif(side: int, random: Random) -> Callable[[int, int], bool]:
    """A random pattern that is symmetric, and mixed both at its centre and at its edge."""
    half = (side + 1) // 2
    while True:
        bits = [[random.random() < 0.5 for _ in range(half)] for _ in range(half)]
        inner = {bit for row in bits[1:] for bit in row[1:]}
        if len(set(bits[0])) == 2 and (len(inner) == 2 or half == 2):
            return lambda x, y: bits[min(y, side - 1 - y)][min(x, side - 1 - x)]


def _corner(x: int, y: int, side: int) -> bool:
    return x in (0, side - 1) and y in (0, side - 1)


def _picture(side: int, pixel: Callable[[int, int], str]) -> Rows:
    return ["".join(pixel(x, y) for x in range(side)) for y in range(side)]
