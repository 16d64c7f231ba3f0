"""Seeded levels of the puzzle families, as rows of text. Each is built from a solution."""

from random import Random

_WAYS = ((0, -1), (0, 1), (-1, 0), (1, 0))


def sokoban(seed, side, boxes):
    """Pull the boxes away from their targets, until nothing stands on one."""
    chance = Random(seed)
    while True:
        floor = {cell for cell in _square(side, 1) if chance.random() > 0.2}
        player, *targets = chance.sample(sorted(floor), boxes + 1)
        placed = set(targets)
        for _ in range(100 * side * boxes):
            (x, y), (dx, dy) = player, chance.choice(_WAYS)
            if (x + dx, y + dy) in floor - placed:
                player = x + dx, y + dy
                if (x - dx, y - dy) in placed:
                    placed ^= {(x - dx, y - dy), (x, y)}
        if not {player, *placed} & set(targets):
            return _drawn(side + 2, {".": floor, "T": targets, "B": placed, "@": [player]})


def trail(seed, side, gems):
    """Lay the gems and the exit along a walk that covers half of the room."""
    chance, room, walk = Random(seed), _square(side, 1), []
    while len(walk) < len(room) // 2:
        walk = [chance.choice(room)]
        while free := [cell for cell in _beside(walk[-1]) if cell in room and cell not in walk]:
            walk.append(chance.choice(free))
    floor = [cell for cell in room if cell in walk or chance.random() > 0.25]
    things = {"G": chance.sample(walk[1:-1], gems), "E": walk[-1:], "@": walk[:1]}
    return _drawn(side + 2, {".": floor} | things)


def tiles(seed, side, moves):
    """Shuffle a tray of single tiles with one gap. Every tile has to go back."""
    chance, places = Random(seed), _square(side)
    home = dict(zip(places[:-1], "ABCDEFGHIJKLMNOPQRSTUVWX", strict=False))
    tray, gap, last = dict(home), places[-1], None
    for _ in range(moves):
        tile = chance.choice([cell for cell in _beside(gap) if cell in tray and cell != last])
        tray[gap], gap, last = tray.pop(tile), tile, gap
    return [
        "#".join("".join(half.get((x, y), ".") for x in range(side)) for half in (tray, home))
        for y in range(side)
    ]


def toggle(seed, side, presses):
    """With a side of 3, 6 or 7, no other set of presses puts the lamps out."""
    lamps, lit = _square(side), set()
    for lamp in Random(seed).sample(lamps, presses):
        lit ^= {lamp, *_beside(lamp)}
    return _drawn(side, {".": lamps, "o": lit})


def _square(side, margin=0):
    return [(x + margin, y + margin) for y in range(side) for x in range(side)]


def _beside(cell):
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in _WAYS]


def _drawn(side, layers):
    glyphs = {cell: glyph for glyph, cells in layers.items() for cell in cells}
    return ["".join(glyphs.get((x, y), "#") for x in range(side)) for y in range(side)]
