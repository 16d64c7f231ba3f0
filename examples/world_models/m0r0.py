"""Two avatars move in mirror image and must meet. A clicked block moves in their place.

A lone coloured tile is a plate. While an avatar is on it, the doors of its colour are open.
"""

USE_BOARD = True
FLOOR, AVATAR, IDLE, BLOCK, SELECTED = "AEMLN"
HAZARDS = "HP"


def ground(board, level):
    pair = board.all(AVATAR)[:: -1 if level == 4 else 1]
    groups = [g for k in "BFS" if k != board[board.all()[-1]] for g in board.groups(k)]
    plates = {g[0]: board[g[0]] for g in groups if len(g) == 1}
    doors = {c: board[c] for g in groups if len(g) > 1 for c in g}
    board = board.replace([*pair, *doors], FLOOR).keep(plates=plates, doors=doors)
    return board.set(pair=tuple(pair), held=None)


def closed(b):
    pressed = {b.plates.get(c) for c in b.pair}
    return [c for c, k in b.doors.items() if k not in pressed]


def free(b, c, also=""):
    return (b[c] in FLOOR + also or b[c] == b.plates.get(c)) and c not in closed(b)


def step(b, action):
    if action.id == 6:
        c = b.cell(action)
        return b.set(held=c if b[c] == BLOCK else None)
    d = MOVES.get(action.id, Cell(0, 0))
    if b.held:
        to = b.held + d
        return b.move(b.held, d).set(held=to) if free(b, to) and to not in b.pair else b
    ahead = b.pair[0] + d, b.pair[1] + (-d.x, d.y)
    return b.set(pair=tuple(to if free(b, to, HAZARDS) else c for c, to in zip(b.pair, ahead)))


def render(b):
    for c in closed(b):
        b = b.put(c, b.doors[c])
    return b.replace(b.held, SELECTED).put(b.pair, IDLE) if b.held else b.put(b.pair, AVATAR)


def is_goal(b):
    return b.pair[0] == b.pair[1] and not is_dead(b)


def is_dead(b):
    return any(b[c] in HAZARDS for c in b.pair)


def actions(b):
    return [*map(Action, MOVES), *map(b.click, b.all(BLOCK) + [b.pair[0]])]
