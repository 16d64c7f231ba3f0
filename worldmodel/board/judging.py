"""Holds a predicted board to the real frame, and tells a new look from a wrong rule.

A cell is right if the real frame shows its letter. It is merely new if the world model put
something there that no frame had shown: a letter of its own, a letter over another for the first
time, or the floor under a thing of the first frame. Every other difference is a wrong rule.
A new look is no miss, but it was not predicted either, so its pixels are left unclaimed.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldmodel.board import drawing
from worldmodel.board.board import Board
from worldmodel.board.cells import Cell
from worldmodel.board.drawing import Learned
from worldmodel.board.facing import WAY_NAMES, Ways
from worldmodel.board.layout import paste
from worldmodel.board.looks import Look
from worldmodel.board.tiles import cells_where
from worldmodel.contract import Grid, Judgement


def judge(board: Board, learned: Learned) -> Judgement:
    """Against the reader's last frame. New looks are learned only if nothing else is wrong."""
    seen, compare = board._layout.seen, _judge_tiles if board._layout.on_grid else _judge_sprites
    if board.frame.shape != seen.grid.shape:
        return Judgement(drawing.draw(board, learned))
    if not seen.has_hindsight:
        return compare(board, learned)
    with seen.without_hindsight():
        foreseen = drawing.draw(board, learned, guessing=True)
    result = compare(board, learned)
    result.claims = foreseen_part(result.claims, foreseen, seen.grid)
    return result


def foreseen_part(claims: NDArray[Any], foreseen: NDArray[Any], real: Grid) -> NDArray[Any]:
    """The claims, without those that are right only because the real frame showed a look."""
    if not claims.shape == foreseen.shape == real.shape:
        return claims
    return np.where((claims == real) & (foreseen != real), np.int8(-1), claims)


def _judge_tiles(board: Board, learned: Learned) -> Judgement:
    layout, seen = board._layout, board._layout.seen
    result, real = Judgement(drawing.draw(board, learned)), seen.grid
    claims = layout.cut(result.claims)
    painted = drawing.painted(board)
    open_to_letters = ~painted & ~layout.margins.hidden
    new_looks: Learned = {}
    uncovered: dict[Cell, str] = {}
    partly_painted = set(cells_where(layout.cut(painted)))
    for cell in cells_where(layout.cut((result.claims != real) & open_to_letters)):
        look, top, box = seen.reading[cell], board[cell], layout.box(cell)
        pair, guess = drawing.pile(board, cell), drawing.is_guess(board, cell)
        if cell in partly_painted or look.letter == seen.looks.unnamed:
            continue
        if wrong_way := _wrong_way(board, cell, look):
            result.wrong.append(wrong_way)
        elif look is learned.get(pair) or _is_as_predicted(board, cell, look):
            right = np.where(drawing.tile(board, cell, learned) == real[box], real[box], -1)
            result.claims[box] = np.where(open_to_letters[box], right, result.claims[box])
            uncovered |= {cell: top} if guess else {}
            is_new = look.letter == top and look.born == seen.looks.step
            if is_new and len(seen.looks.of(top, layout.tile_shape)) > 1:
                result.news.append(_another_look(board, cell, look))
        elif guess and look.letter not in (*layout.stacks[cell], *seen.looks.floors):
            uncovered[cell] = look.letter
            result.news.append(f"{look.letter} lay under {layout.stacks[cell]} at {cell}")
        elif _fits_what_is_known(board, cell, look, claims[cell.y, cell.x]):
            new_looks[pair] = look
        elif _is_first_sight(board, cell, look, learned) and new_looks.get(pair, look) is look:
            new_looks[pair], claims[cell.y, cell.x] = look, -1
            result.news.append(f"{top} over {pair[0]} looks like {look.letter} at {cell}")
        else:
            floors = (f" over {look.floor}", f" over {pair[0]}") if look.letter == top else ("", "")
            result.wrong.append(f"{cell} is {look.letter}{floors[0]}, not {top}{floors[1]}")
    if not result.wrong and not ((result.claims >= 0) & (result.claims != real)).any():
        learned |= new_looks
        layout.uncovered |= uncovered
    return result


def _wrong_way(board: Board, cell: Cell, look: Look) -> str | None:
    way = drawing.held_facing(board, cell, board[cell])
    if way is None or not (shown := _ways_shown(board, cell, look)) or way in shown:
        return None
    return f"{board[cell]} at {cell} faces {WAY_NAMES[shown[0]]}, not {WAY_NAMES[way]}"


def _is_as_predicted(board: Board, cell: Cell, look: Look) -> bool:
    if look.letter == board[cell]:
        return _on_its_floor(board, cell, look)
    way = drawing.held_facing(board, cell, board[cell])
    return way is not None and way in _ways_shown(board, cell, look)


def _ways_shown(board: Board, cell: Cell, look: Look) -> Ways:
    """The ways in which the cell's top thing would have this look.

    A floor with a pattern does not turn with a thing, so there each way has a letter of its own.
    """
    layout = board._layout
    if look.letter == board[cell] or not layout.on_grid:
        return look.facings if look.letter == board[cell] else ()
    looks, shape = layout.seen.looks, layout.tile_shape
    floors = looks.of(board.under(cell), shape)[:1]
    return tuple(
        way
        for own in looks.of(board[cell], shape)[:1]
        for way in WAY_NAMES
        if own.facings and floors and look.shows(own.turned_to(way), floors[0])
    )


def _another_look(board: Board, cell: Cell, look: Look) -> str:
    if look.may_face(board.facing_of(cell)):
        return f"{board[cell]} has another look at {cell}"
    return f"{board[cell]} turned {WAY_NAMES[look.facings[0]]} at {cell}, unclaimed without turn_to"


def _on_its_floor(board: Board, cell: Cell, look: Look) -> bool:
    """Whether what shows through a sprite is the floor that the world model has under it."""
    floor = board._stack(cell)[-2:-1]
    if cell not in board.changes:
        floor = board._layout.reading[cell].floor
    if look.clear is None or not floor:
        return True
    floors = board._layout.seen.looks.of(floor, look.pixels.shape)
    through = np.where(look.clear, look.pixels, -1)
    return not floors or any(floor.fits(through) for floor in floors)


def _fits_what_is_known(board: Board, cell: Cell, look: Look, claims: Grid) -> bool:
    """A sprite on a new floor is drawn only in part, and the reader may not have recognised it."""
    in_part = claims.min() < 0 <= claims.max()
    stack = board._stack(cell)
    return bool(in_part) and len(stack) > 1 and look.letter not in stack and look.fits(claims)


def _is_first_sight(board: Board, cell: Cell, look: Look, learned: Learned) -> bool:
    looks, top, beneath = board._layout.seen.looks, board[cell], board.under(cell)
    shape = look.pixels.shape
    earlier = learned.get(drawing.pile(board, cell))
    if cell not in board.changes or (earlier and earlier.pixels.shape == shape):
        return False
    if top not in looks.by_letter:
        return True
    is_another_thing = look.letter not in board._stack(cell) and look.letter in board
    if is_another_thing and look in looks.variants.get(looks.step, ()):
        return False
    stacked = len(board._stack(cell)) > 1 and beneath not in looks.floors.get(top, ())
    # A thing may look the same on two floors, as on any of several targets.
    if stacked and any(known is look for pile, known in learned.items() if pile[1] == top):
        return True
    return look.born == looks.step and (stacked or not looks.of(top, shape))


def _judge_sprites(board: Board, learned: Learned) -> Judgement:
    layout, seen = board._layout, board._layout.seen
    real, new_looks = seen.grid, dict(learned)
    news, wrong = [], []
    for cell in board.all():
        there, letter = seen.reading.get(cell), board[cell]
        if there and (wrong_way := _wrong_way(board, cell, there)):
            wrong.append(wrong_way)
        if letter not in seen.looks.by_letter and ("", letter) not in new_looks:
            if there:
                new_looks["", letter] = there
                news.append(f"{letter} looks like {there.letter} at {cell}")
            else:
                wrong.append(f"there is no sprite at {cell} for {letter}")
    claims = drawing.draw(board, new_looks)
    shown = (claims < 0) & (layout.scenery < 0) & ~drawing.painted(board) & ~layout.margins.hidden
    for cell, look in drawing.sprite_looks(board, new_looks):
        if look:
            paste(shown, cell.x, cell.y, np.zeros_like(look.pixels), look.pixels >= 0)
    for cell in (cell for cell in board.changes if cell in layout.reading):
        look = layout.reading[cell]
        if seen.reading.get(cell) is look and look.letter not in board._stack(cell):
            wrong.append(f"{look.letter} is still at {cell}")
    if (differs := (claims >= 0) & (claims != real)).any():
        wrong += [
            f"{look.letter} is at {cell}"
            for cell, look in seen.reading.items()
            if look.letter not in board._stack(cell)
            and differs[layout.box(cell, look.pixels.shape)].any()
        ]
    elif not wrong:
        learned |= new_looks
        layout.scenery[shown] = real[shown]
    return Judgement(claims, wrong, news)
