"""Telescopic arms must touch every target. A panel's halves shorten and lengthen the arms of its
colour, and a square panel turns them. An arm carries whatever is at its tip."""

USE_BOARD = (3, 0, 0)
WAYS = [MOVES[k] for k in (4, 2, 3, 1)]
RIM, BASE, LOAD, EMPTY, MARK, WALL = 2, 3, 1, 5, 13, 15


def ground(b, level):
    buttons, top = {}, np.zeros((64, 64), bool)
    for o in objects(b.frame):
        if o.colour == RIM and min(o.width, o.height) > 4:
            top[o.box] = True
            way = Cell(o.width > o.height, o.width < o.height)
            for sign in (-1, 1) if any(way) else (0,):
                buttons[o, sign] = max(set(b.frame[o.box].flat) - {2, 3, 4}), way
    looks = {c: np.where(top[b.box(c)], EMPTY, b.look(c)) for c in b.all()}
    targets = [c for c, t in looks.items() if t[0, 1] == t[1, 0] == MARK]
    top |= (b.frame == MARK) & (np.indices((64, 64)) % 3 != 1).any(0)
    loads = b.groups({b[c] for c, t in looks.items() if t[1, 1] == LOAD})
    arms, body = {}, []
    for c, t in looks.items():
        for way, d in enumerate(WAYS):
            if (np.rot90(t, way)[:, 0] == BASE).all():
                colour, n = np.rot90(t, way)[0, 2], 1
                while (u := looks.get(c + d * n, t))[0, 0] == colour and BASE not in u:
                    n += 1
                end = c + d * n
                load = [p - end + d for g in loads if end in g for p in g]
                arms[c] = colour, n, way, end, load, looks[end - d][1, 1] == MARK
                body += [c + d * i for i in range(n)] + [end - d + p for p in load]
    parents = {arm[3]: c for c, arm in arms.items()}

    def line(c):
        return [c, *line(parents[c])] if c in parents else [c]

    order = sorted(arms, key=lambda c: len(line(c)))
    room = {c for c, t in looks.items() if WALL not in t}
    b = b.keep(buttons=buttons, top=top, targets=targets, room=room, arms=arms, body=body)
    return b.keep(lines={c: line(c) for c in order}).set(pose=tuple(arms[c][1:3] for c in order))


def laid_out(b):
    ends = {}
    for (c, line), (n, way) in zip(b.lines.items(), b.pose):
        start = ends[line[1]] if line[1:] else c
        *cells, ends[c] = [start + WAYS[way] * i for i in range(n + 1)]
        yield b.arms[c], way, cells, [cells[-1] + p for p in b.arms[c][4]]


def step(b, action):
    for (o, sign), (colour, d) in b.buttons.items():
        x, y = Cell(action.x, action.y) - o.middle
        if o.holds(action) and np.sign(x * d.x + y * d.y) == sign:
            pose = []
            for line, (n, way) in zip(b.lines.values(), b.pose):
                hit = [b.arms[c][0] == colour for c in line]
                pose.append((max(1, n + sign * hit[0]), way if sign else (way - sum(hit)) % 4))
            new = b.set(pose=tuple(pose))
            used = [c for *_, cells, load in laid_out(new) for c in cells + load]
            return new if len(b.room.intersection(used)) == len(used) else b
    return b


def is_goal(b):
    return {cells[-1] for arm, _, cells, _ in laid_out(b) if arm[5]}.issuperset(b.targets)


def render(b):
    b = b.paint(b.body, EMPTY)
    for (colour, *_, marked), way, cells, load in laid_out(b):
        tiles = np.full((len(cells), 3, 3), colour)
        tiles[-1, 1, 1] = MARK if marked else colour
        np.rot90(tiles[0], way)[:, 0] = BASE
        b = b.paint(cells, tiles).paint(load, LOAD)
    return b.paint(b.top, b.frame)


def actions(b):
    return [Action(6, *(d * sign * 2 + o.middle)) for (o, sign), (_, d) in b.buttons.items()]
