"""World models of the puzzle families, in the plain style that players write."""

_READING = """\
from collections import namedtuple

WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}

def cells(rows, glyphs):
    return frozenset(
        (x, y) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph in glyphs
    )
"""

SOKOBAN = f"""{_READING}
State = namedtuple("State", "player boxes targets walls")

def ground(grid, level):
    rows = lines(grid)
    return State(min(cells(rows, "@")), cells(rows, "B"), cells(rows, "T"), cells(rows, "#"))

def step(state, action):
    (x, y), (dx, dy) = state.player, WAYS[action.name]
    ahead, beyond = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)
    if ahead in state.walls:
        return state
    if ahead not in state.boxes:
        return state._replace(player=ahead)
    if beyond in state.walls or beyond in state.boxes:
        return state
    return state._replace(player=ahead, boxes=state.boxes - {{ahead}} | {{beyond}})

def is_goal(state):
    return state.boxes == state.targets
"""

SOKOBAN_ON_BOARD = """\
USE_BOARD = True

def step(board, action):
    at, way = board.find("@"), MOVES[action.id]
    if board[at + way] == "B" and board[at + way * 2] not in "#B":
        board = board.move(at + way, way)
    return board if board[at + way] in "#B" else board.move(at, way)

def is_goal(board):
    return all(board[cell] == "B" for cell in board.start.all("T"))
"""

TRAIL = f"""{_READING}
State = namedtuple("State", "head trail gems exit walls")

def ground(grid, level):
    rows = lines(grid)
    head, gems, door = min(cells(rows, "@")), cells(rows, "G"), min(cells(rows, "E"))
    return State(head, cells(rows, "o"), gems, door, cells(rows, "#"))

def step(state, action):
    (x, y), (dx, dy) = state.head, WAYS[action.name]
    ahead = x + dx, y + dy
    if ahead in state.walls or ahead in state.trail:
        return state
    trail, gems = state.trail | {{state.head}}, state.gems - {{ahead}}
    return state._replace(head=ahead, trail=trail, gems=gems)

def is_goal(state):
    return not state.gems and state.head == state.exit
"""

TRAIL_ON_BOARD = """\
USE_BOARD = True

def step(board, action):
    at, way = board.find("@"), MOVES[action.id]
    if board[at + way] in "#o":
        return board
    if board[at + way] == "G":
        board = board.remove(at + way)
    return board.move(at, way).put(at, "o")

def is_goal(board):
    return "G" not in board and board.find("@") == board.start.find("E")
"""

# The tray is drawn on the left, and the places that are wanted on the right.
SLIDING = f"""{_READING}
State = namedtuple("State", "blocks wanted tray")

def ground(grid, level):
    tray, picture = zip(*(row.split("#") for row in lines(grid)))
    names = sorted(set("".join(tray)) - {{"."}})
    wanted = tuple((i, cells(picture, n)) for i, n in enumerate(names) if cells(picture, n))
    return State(tuple(cells(tray, n) for n in names), wanted, cells(tray, [".", *names]))

def actions(state):
    return [Action(way, *min(block)) for block in state.blocks for way in (1, 2, 3, 4)]

def step(state, action):
    dx, dy = WAYS[action.name]
    for i, block in enumerate(state.blocks):
        if (action.x, action.y) in block:
            moved = frozenset((x + dx, y + dy) for x, y in block)
            before, after = state.blocks[:i], state.blocks[i + 1 :]
            if moved <= state.tray and not any(moved & other for other in before + after):
                return state._replace(blocks=(*before, moved, *after))
    return state

def is_goal(state):
    return all(state.blocks[i] == place for i, place in state.wanted)
"""

TOGGLE = f"""{_READING}
State = namedtuple("State", "lit lamps")

def ground(grid, level):
    return State(cells(lines(grid), "o"), cells(lines(grid), "o."))

def actions(state):
    return [Action(1, x, y) for x, y in sorted(state.lamps)]

def step(state, action):
    x, y = action.x, action.y
    cross = {{(x, y), (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)}}
    return state._replace(lit=state.lit ^ (state.lamps & cross))

def is_goal(state):
    return not state.lit
"""

# The grid hides an agent wall under a piece, and whose goal an outline is. So the puzzle is written
# into the program: WALLS, AGENT_WALLS, PIECES with the agent first, and GOALS by a piece's index.
PUSHWORLD = """\
from collections import namedtuple

WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
State = namedtuple("State", "walls agent_walls goals pieces")

def ground(grid, level):
    return State(WALLS, AGENT_WALLS, GOALS, PIECES)

def step(state, action):
    dx, dy = WAYS[action.name]
    new, waiting = {}, [0]
    while waiting:
        i = waiting.pop()
        if i in new:
            continue
        moved = new[i] = frozenset((x + dx, y + dy) for x, y in state.pieces[i])
        if moved & state.walls or (i == 0 and moved & state.agent_walls):
            return state
        waiting += [j for j, other in enumerate(state.pieces) if j not in new and other & moved]
    return state._replace(pieces=tuple(new.get(i, old) for i, old in enumerate(state.pieces)))

def key(state):
    return state.pieces

def is_goal(state):
    return all(state.pieces[i] == place for i, place in state.goals)
"""
