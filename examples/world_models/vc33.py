"""Pumps pull liquid from the tank across a wall. Each boat must float level with its mark."""

USE_BOARD = 1
LIQUID, GATE, AIR, HULL, WALL, PUMP, OPEN = 0, 1, 3, 4, 5, 9, 12


def ground(b, level):
    # The frame is turned so that a row's number is its height.
    y, x = np.indices((64, 64))
    views = (y, x), (63 - y, x), (x, y), (x, 63 - y)
    ys, xs = max(views, key=lambda v: (b.frame[v][1:][b.frame[v][:-1] == LIQUID] == AIR).sum())
    g, fluid = b.frame[ys, xs], (LIQUID, AIR, PUMP)
    parts = objects(np.isin(g, fluid), 1)
    hulls = [o for o in parts if o.size < 99 and HULL in g[o.box] and WALL not in g[o.box]]
    looks = [g[o.box].copy() for o in hulls]
    for o in hulls:
        g[o.box] = AIR
    solid, tanks = np.pad(~np.isin(g, fluid), 1, constant_values=1), []
    for o in objects(~solid[1:] & solid[:-1], 0):
        rows = solid[o.y + 1 :, o.x - 1 : o.x + o.width + 1]
        if depth := np.argmin(rows[:, 0] & rows[:, -1] & (rows.sum(1) == 2)):
            tanks.append((o.y, o.y + depth, o.x - 1, o.x + o.width - 1))

    def tank(x, y):
        return max((i for i, t in enumerate(tanks) if t[2] <= x < t[3] and t[0] <= y), default=-1)

    controls, marks = {}, []
    for o in objects(g):
        if o.colour in (PUMP, GATE):
            # A gate is as wide as a wall, and so is a pump's dose.
            dose, own = min(o.width, o.height), tank(o.x, o.y)
            sides = tank(o.x - 1, o.y), tank(o.x + o.width, o.y)
            if o.colour == PUMP:
                across = -dose - 1 if o.x == tanks[own][2] else o.width + dose
                sides = tank(o.x + across, o.y), own
            controls[o] = *sides, {*zip(xs[o.box].flat, ys[o.box].flat)}
    for look in looks:
        o = objects(g == look[0, 0], 0)[0]
        marks.append((o.y, {tank(o.x - 1, o.y), tank(o.x + o.width, o.y)}))
    levels = tuple(y + int((g[y:top, (x + end) // 2] == LIQUID).sum()) for y, top, x, end in tanks)
    g[g == LIQUID] = AIR
    b = b.keep(dry=g, view=(ys, xs), tanks=tanks, controls=controls, marks=marks, looks=looks)
    return b.set(levels=levels, boats=tuple((tank(o.x, o.y), o.x) for o in hulls))


def is_open(b, o):
    left, right, _ = b.controls[o]
    return o.colour == GATE and b.levels[left] == b.levels[right] == o.y


def step(b, action):
    for o, (one, two, pixels) in b.controls.items():
        if action[1:] in pixels and o.colour == PUMP:
            levels = list(b.levels)
            levels[one] -= o.height
            levels[two] += o.height
            if levels[one] >= b.tanks[one][0] and levels[two] <= b.tanks[two][1]:
                return b.set(levels=tuple(levels))
        elif action[1:] in pixels and is_open(b, o):
            boats = list(b.boats)
            for i, (t, _) in enumerate(boats):
                if t in (one, two):
                    t = one + two - t
                    boats[i] = t, sum(b.tanks[t][2:]) // 2 - b.looks[i].shape[1] // 2
            return b.set(boats=tuple(boats))
    return b


def is_goal(b):
    return all(t in near and b.levels[t] == y for (t, _), (y, near) in zip(b.boats, b.marks))


def render(b):
    g = b.dry.copy()
    for (y, _, x, end), top in zip(b.tanks, b.levels):
        g[y:top, x:end][g[y:top, x:end] == AIR] = LIQUID
    for o in b.controls:
        if is_open(b, o):
            g[o.box], w = OPEN, o.width
            g[o.y + w - 1 : o.y + o.height - w + 1, [o.x - 2, o.x + w + 1]] = LIQUID
    for look, (t, x) in zip(b.looks, b.boats):
        part = g[b.levels[t] :, x:][: len(look), : look.shape[1]]
        part[:] = look[: len(part)]
    return b.paint(b.view, g)


def actions(b):
    return [Action(6, *map(int, max(c[2]))) for c in b.controls.values()]
