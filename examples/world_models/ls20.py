"""A maze of locks. Pads change the key's shape, colour and rotation, and each lock opens to its
own key. Moves burn fuel, cans refill it, springs throw the player, and fog may hide the map."""

USE_BOARD = True
FLOOR, PLAYER, CAN, TURN, SHAPE, DYE = "BMSLgb"
COLOURS = {12: 9, 9: 14, 14: 8, 8: 12}
SHAPES = ["010110011", "111001101", "110011101", "010010111", "101101111", "011101010"]
# By level: each moving pad, its first cell, and the keys that give its round.
PATROLS = {
    4: [(TURN, 2, 7, "4433")],
    5: [(SHAPE, 2, 2, "44443333"), (TURN, 6, 8, "33334444"), (DYE, 4, 6, "31144223")],
    6: [(TURN, 10, 2, "2222111112")],
}


def turned(s, times=1):
    return turned(s[6::-3] + s[7::-3] + s[8::-3], times - 1) if times else s


NEXT = {turned(SHAPES[i - 1], n): turned(SHAPES[i], n) for i in range(6) for n in range(4)}


def glyph(pixels):
    return "".join("01"[int(p != 5)] for p in pixels.flat), int(pixels[pixels != 5][0])


def lit(c):
    y, x = np.indices((64, 64))
    return np.hypot(x - 5 * c.x - 5.5, y - 5 * c.y - 1.5) <= 20


def pads(b):
    return {
        sum((MOVES[int(k)] for k in keys[: b.time % len(keys)]), Cell(x, y)): pad
        for pad, x, y, keys in PATROLS.get(b.level, ())
    }


def ground(b, level):
    b = b.set(at=b.find(PLAYER), key=glyph(b.frame[55:61:2, 3:9:2]), fuel=42, time=0, used=())
    return observe(b.keep(seen=np.full((64, 64), -1), paths={}, kinds={}, springs={}, locks={}), b)


def observe(b, now):
    new = (b.seen < 0) & (lit(b.at) | (b.level < 6))
    b.seen[new] = now.frame[new]
    for c in (b.at, *pads(b)):
        if c not in b.kinds:
            b.seen[b.box(c)] = 3
    for c in now.all():
        t = b.seen[b.box(c)]
        core = t[1:4, 1:4]
        for edge, d in zip((t[0], t[4], t[:, 0], t[:, 4]), MOVES.values()):
            if (edge == 1).sum() > 1:
                b.springs[c + d] = d
        # The floor, a can or the dye pad, even if only a part of it has been seen.
        b.paths[c] = core.max() in (3, 11, 14) and 5 not in core
        if c not in b.kinds and t.min() >= 0:
            b.kinds[c] = FLOOR if core.max() == core.min() else now[c]
            if (t[0] == 5).all() and core.max() > 5:
                b.locks[c] = glyph(core)
    return b


def enter(b, c):
    kind, (shape, colour) = pads(b).get(c, b.kinds.get(c)), b.key
    if c not in b.used and (kind == CAN or c in b.locks):
        b = b.set(used=tuple(sorted({*b.used, c})), fuel=42 if kind == CAN else b.fuel)
    shape = turned(shape) if kind == TURN else NEXT[shape] if kind == SHAPE else shape
    return b.set(at=c, key=(shape, COLOURS[colour] if kind == DYE else colour))


def step(b, action):
    c = b.at + MOVES[action.id]
    b = b.set(fuel=b.fuel - (1 if b.level in (0, 3, 5) else 2))
    if not (b.paths.get(c) or c in b.used or b.locks.get(c) == b.key):
        return b
    b = enter(b.set(time=(b.time + 1) % {4: 4, 5: 8, 6: 10}.get(b.level, 1)), c)
    if d := b.springs.get(c):
        while b.paths.get(c + d):
            c += d
        b = enter(b, c)
    return b


def is_goal(b):
    return b.locks and set(b.used) >= set(b.locks)


def is_dead(b):
    return b.fuel < 0


def render(b):
    b = b.paint(np.s_[:], b.seen).paint(b.used, 3)
    for x, y in b.locks.keys() & b.used:
        b = b.paint(np.s_[5 * y - 1 : 5 * y + 6, 5 * x + 3 : 5 * x + 10], 3)
    for c, letter in (pads(b) | {b.at: PLAYER}).items():
        b = b.paint(c, b.look(letter))
    key = np.where(np.array([*b.key[0]]) == "1", b.key[1], 5).reshape(3, 3)
    b = b.paint(~lit(b.at) & (b.level == 6), 5).paint(np.s_[60:, 12:], b.frame[60:, 12:])
    return b.paint(np.s_[55:61, 3:9], key.repeat(2, 0).repeat(2, 1))
