"""A head slides on a rail and extends a rod, which must skewer blocks in the order shown below."""

USE_BOARD = True
FLOOR, PIN, ROD, HEAD, RAIL = "BiJID"
BLOCKS = {8: "F", 9: "G", 12: "U", 14: "H"}


def ground(b, level):
    head = b.find(HEAD)
    floor = [c for c in b.all() if c.y < 8 and b.look(c)[0, 0] == 4]
    pins = [c for c in floor if b.look(c)[0, 2] < 4]
    blocks = {c: BLOCKS[k] for c in floor if (k := b.look(c)[1, 1]) != 4}
    orders = []
    for o in objects(b.frame[56:57], 4):
        order = "".join(BLOCKS.get(k, " ") for k in b.frame[57, o.x + 7 :: 6]).split(" ")[0]
        tops = [c.x for c in b.all() if c.y == 0 and b.look(c)[2, 2] == b.frame[58, o.x + 2]]
        orders.append(([c for c in pins if c.x in tops], order, o.x))
    n = sum(c.y == head.y and b.look(c)[2, 0] < 3 for c in floor)
    b = b.replace(floor, FLOOR).replace(pins, PIN).replace(head, RAIL if head.y < 5 else "P")
    b = b.keep(floor=set(floor), pins=set(pins), orders=orders, rail=b.all("DEP"))
    return b.set(head=head, n=n, blocks=frozenset(blocks.items()))


def rod(head, n):
    return [head + (i + 1, 0) for i in range(n)]


def pushed(b, blocks, c, d):
    """The row of blocks that gives way, or None if it is stuck."""
    row = []
    while c in blocks:
        if d.x and b.pins & {c, c + d}:
            return None
        row.append(c)
        c += d
    return row if c in b.floor else None


def step(b, action):
    d, blocks = MOVES.get(action.id, Cell(0, 0)), dict(b.blocks)
    head, n = b.head + (0, d.y), b.n + d.x
    cells = {*rod(b.head, b.n), *rod(head, n)}
    rows = [pushed(b, blocks, c, d) for c in cells if any(d)]
    if n < 0 or head not in b.rail or cells - b.floor or (d.y and None in rows):
        return b
    moved = {c for row in rows for c in row or ()}
    blocks = frozenset((c + d * (c in moved), k) for c, k in b.blocks)
    return b.set(head=head, n=n, blocks=blocks)


def matches(b):
    blocks = dict(b.blocks)
    for cells, order, x in b.orders:
        held = "".join(blocks.get(c, "") for c in cells or rod(b.head, b.n))
        yield from ((x + 8 + 6 * i, held[i : i + 1] == k) for i, k in enumerate(order))


def is_goal(b):
    return all(right for _, right in matches(b))


def render(b):
    b = b.put(b.head, HEAD).put(rod(b.head, b.n), ROD)
    for c, letter in b.blocks:
        b = b.put(c, letter)
    for x, right in matches(b):
        b = b.paint(np.s_[58:60, x : x + 2], 0 if right else b.frame[57, x])
    return b
