"""Where the game stands, and what it shows."""

from collections.abc import Iterable
from itertools import count

from arc_agent.history_index import HistoryIndex
from arc_agent.readings import BoardView
from arc_agent.text import grids, signals
from arc_agent.text.paging import page
from arc_agent.text.symbol_changes import quoted
from events.actions import RESET
from events.episode import Episode
from events.frames import Grid
from events.types import FrameLost, FrameObserved
from events.worlds import World
from worldmodel.perception import show
from worldmodel.perception.text import glyph_rows

# A smaller grid is taken in at a glance as text.
_PICTURED = 1024
# In the small form: the characters of a frame, of a board's legend, and the actions that are named.
_SMALL_FRAME, _SMALL_LEGEND, _SMALL_ACTIONS = 1000, 700, 24
# Smaller tiles say too little of a frame to stand in for it.
_TELLING_TILE = 3


def status(episode: Episode, index: HistoryIndex) -> str:
    world, now = episode.world, episode.now
    if episode.won:
        parts = [f"The game is won, in {episode.steps} actions."]
    else:
        parts = [f"Step {episode.steps}."]
        if has_levels(episode):
            total = f" of {now.win_levels}" if now.win_levels else ""
            played = episode.steps - episode.level_began_at_step
            parts.append(f"Level {now.level + 1}{total}, actions on it: {played}.")
        if world.pixels:
            parts.append(f"Legal actions: {signals.action_names(world, now.legal)}.")
    if index.rewards or world.metric == "return":
        parts.append(f"Return so far: {signals.amount(index.total_reward)}.")
    if episode.game_over and not episode.won:
        parts.append(_game_over(episode))
    return " ".join(parts)


def has_levels(episode: Episode) -> bool:
    return episode.world.pixels or episode.now.win_levels > 1 or episode.level > episode.won


def _game_over(episode: Episode) -> str:
    world = episode.world
    timed_out = episode.now.state == "OUT_OF_TIME"
    what = "The game's time limit is reached, which is no loss" if timed_out else "GAME OVER"
    if world.reset == "none":
        return f"{what}. The game has ended."
    written = world.written(RESET)
    return f'{what}: commit "{written}"{" (RESET)" * (written != "RESET")} to restart the level.'


def standing_signals(episode: Episode) -> list[str]:
    """What replies tell only when it changes, for a player who has not read them."""
    world, now, lines = episode.world, episode.now, []
    if not world.pixels and set(now.legal) - {RESET.id} != set(world.ids):
        most = _SMALL_ACTIONS if episode.policy.small else None
        lines.append(f"Legal actions: {signals.action_names(world, now.legal, most)}.")
    if isinstance(now, FrameObserved) and now.message:
        lines.append(f"Message: {signals.message(episode, now.message)}")
    return lines


def legend(world: World, symbols: Iterable[int]) -> str:
    """A world of pixels names its colours in its own paragraph."""
    named = [] if world.pixels else [k for k in sorted(symbols) if world.symbols[k].name]
    told = (f"{quoted(world.glyphs, k)} {world.symbols[k].name}" for k in named)
    return f"Symbols: {'; '.join(told)}." if named else ""


def whole_view(episode: Episode, board: BoardView) -> list[str]:
    """The frame, and its board unless that has the same letters."""
    if not episode.world.pixels:
        with_board = episode.world.cell != (1, 1) and not episode.policy.small
        return [board.text if with_board else "", frame(episode)]
    if not episode.policy.small:
        return [board.text, frame(episode)]
    stands_in = board.tile_size >= _TELLING_TILE and board.rows in board.text
    return [board_text(episode, board)] if stands_in else [frame(episode)]


def board_text(episode: Episode, board: BoardView) -> str:
    if not episode.policy.small or not board.rows or board.rows not in board.text:
        return board.text
    rows = page(board.rows, hint="inspect board", most=_SMALL_FRAME)
    return "\n".join([board.text.partition("\n")[0], rows, *new_letters(episode, board)])


def new_letters(episode: Episode, board: BoardView) -> list[str]:
    lines = board.new_letters
    while episode.policy.small and sum(map(len, lines)) > _SMALL_LEGEND:
        lines = lines[:-1]
    return lines if lines == board.new_letters else [*lines, "(more letters: inspect board)"]


def frame(episode: Episode) -> str:
    world, grid = episode.world, episode.grid_at(episode.steps)
    text = show(grid, glyphs=world.glyphs)
    if episode.policy.small and len(text) > _SMALL_FRAME:
        text = _thinned(grid, world)
    lost = "The last frame was lost; this is the one before.\n"
    return lost * isinstance(episode.now, FrameLost) + text


def _thinned(grid: Grid, world: World) -> str:
    """One column of each cell comes first, as that loses least."""
    for down in count(1):
        across = down * world.cell[0]
        rows = glyph_rows(grid[::down, ::across], world.glyphs)
        lines = [
            f"{n * down:<3} {row}" for n, row in enumerate(rows) if not n or row != rows[n - 1]
        ]
        if sum(map(len, lines)) <= _SMALL_FRAME:
            break
    head = (
        f"The frame, {grid.shape[1]}×{grid.shape[0]}, at x = 0, {across}, {2 * across}, …; a row "
        "begins with its y and holds until the next. inspect with crop shows all:"
    )
    return "\n".join([head, *lines])


def image(episode: Episode) -> bytes:
    """It is empty where a picture would add nothing to the text."""
    world, grid = episode.world, episode.grid_at(episode.steps)
    adds = grid.size >= _PICTURED and any(symbol.colour for symbol in world.symbols)
    return grids.png(grid, world) if adds else b""
