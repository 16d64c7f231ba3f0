"""Runs a world model that declares USE_BOARD: it is given boards, and may answer with boards."""

import ast
from dataclasses import replace
from typing import Any

import numpy as np

from events.actions import RESET_ID, Action
from worldmodel.board.board import FACINGS, Board
from worldmodel.board.cells import MOVES, Cell
from worldmodel.board.drawing import Learned, draw
from worldmodel.board.judging import foreseen_part, judge
from worldmodel.board.reader import BoardReader, Tiles
from worldmodel.board.rereading import with_memory
from worldmodel.contract import Grid, Judgement, State, WorldModel
from worldmodel.faults import ContractError
from worldmodel.perception import objects

_NAME = "USE_BOARD"
_LARGEST_TILE = 32
# On a larger board, search does not click the commonest letter unless the world model asks.
_CELLS_ALL_CLICKED = 150


def predefined() -> dict[str, Any]:
    names = {"np": np, "Action": Action, "objects": objects}
    return names | {"Cell": Cell, "MOVES": dict(MOVES), "draw": draw}


def declared_tiles(tree: ast.Module) -> Tiles | None:
    """What a source says of its tiles, or None if it is not on the board. It is not run."""
    for node in reversed(tree.body):
        targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
        if any(isinstance(target, ast.Name) and target.id == _NAME for target in targets):
            return _tiles(node)
    return None


def _tiles(node: Any) -> Tiles | None:
    try:
        value = ast.literal_eval(node.value)
    except (ValueError, TypeError):
        value = None
    match value:
        case bool():
            return () if value else None
        case int(size) if 1 <= size <= _LARGEST_TILE:
            return (size,)
        case (int(size), int(x), int(y)) if 1 <= size <= _LARGEST_TILE:
            return size, x % size, y % size
    raise ContractError(
        f"{_NAME} must be a literal: True, a tile size up to {_LARGEST_TILE}, (size, x, y) of any "
        "whole tile, or 1 for sprites at pixel positions",
        node.lineno,
    )


def adapt(model: WorldModel, reader: BoardReader, learned: Learned) -> WorldModel:
    """`reader` must have seen a step before the world model is asked about that step."""

    def ground(grid: Grid, level: int) -> State:
        return model.ground(_as_learned(reader.board(), learned), level)

    def recover(earlier: State, values: dict[str, Any]) -> State:
        board = _as_learned(reader.board(), learned)
        if not isinstance(earlier, Board):
            return model.ground(board, board.level)
        state = model.ground(with_memory(board, earlier), board.level)
        # What holds for the whole level, and what the model counts, is not in the frame.
        board._layout.constants |= earlier._layout.constants | board._layout.told
        if isinstance(state, Board):
            state = state.set(**{k: v for k, v in earlier.values.items() if k != FACINGS} | values)
        return model.observe(state, reader.board()) if model.observe else state

    def render(state: State) -> Any:
        picture = model.render(state)
        return draw(picture, learned) if isinstance(picture, Board) else picture

    def check(state: State) -> Judgement | None:
        picture = model.render(state)
        if isinstance(picture, Board):
            return judge(picture, learned)
        if not reader.has_hindsight:
            return None
        with reader.without_hindsight():
            foreseen = model.predict(state)
        return Judgement(foreseen_part(model.predict(state), foreseen, reader.grid))

    def observe(state: State, frames: Grid) -> State:
        return model.observe(state, reader.board()) if model.observe else state

    candidates: dict[object, list[Action]] = {}

    def actions(state: State) -> list[Action]:
        on_grid = reader.on_grid
        if on_grid and reader.steps in candidates:
            return candidates[reader.steps]
        candidates.clear()
        board = state if isinstance(state, Board) and not on_grid else reader.board()
        return candidates.setdefault(reader.steps, _every_action(reader, board))

    return replace(
        model,
        ground=ground,
        recover=recover,
        render=render,
        judge=check,
        observe=observe if model.observe else None,
        actions=model.actions or actions,
    )


def _as_learned(board: Board, learned: Learned) -> Board:
    """A look that was learned as one letter over another is read as those two from then on."""
    layout = board._layout
    looks = layout.seen.looks
    for (beneath, top), look in learned.items():
        # A letter that was given out only later was then the world model's own.
        if not beneath or top not in looks.by_letter or looks.of(top)[0].born > look.born:
            continue
        # A further look of a known letter says nothing about that letter's other cells.
        whole_letter = look is looks.of(look.letter)[0]
        for cell in list(layout.places.get(look.letter, ())):
            if whole_letter or layout.reading[cell] is look:
                layout.restack(cell, beneath + top)
    return board


def _every_action(reader: BoardReader, board: Board) -> list[Action]:
    legal = reader.now.legal if reader.now else ()
    clicks = [number for number in reader.world.positional_ids if number in legal]
    keys = [Action(number) for number in legal if number not in (RESET_ID, *clicks)]
    cells, places = board.all() if clicks else [], board._layout.places
    if len(cells) > _CELLS_ALL_CLICKED:
        commonest = max(places, key=lambda letter: len(places[letter]))
        cells = [cell for cell in cells if board[cell] != commonest]
    return keys + [Action(number, *board.click(cell)[1:]) for number in clicks for cell in cells]
