"""The end of the answer to a commit: its net change, and where the game stands."""

from bisect import bisect_left

import numpy as np

from arc_agent.history_index import HistoryIndex
from arc_agent.readings import BoardView, StepReadings
from arc_agent.text import boards, pixel_steps, present
from arc_agent.text.sizes import sizes_of
from arc_agent.text.symbol_changes import symbol_changes
from events.episode import Episode

# A change of more pixels than this, or of more letters, comes with the whole board.
_MANY_PIXELS, _MANY_LETTERS = 800, 30
# A board of tiles this large has few rows, so it is cheap to show after a queue or a miss. So is a
# grid of this many symbols.
_LARGE_TILE, _CHEAP_GRID = 4, 400
# The lines, and whether an image should go with them.
Outcome = tuple[list[str], bool]


def outcome(
    episode: Episode, numbers: range, readings: StepReadings, board: BoardView, index: HistoryIndex
) -> Outcome:
    status = present.status(episode, index)
    if not numbers or episode.won:
        return [status], False
    status = f"{status} {board.bar_readings}".rstrip()
    new = [symbol for symbol, steps in index.sightings.items() if steps[0] >= numbers[0]]
    legend = present.legend(episode.world, new)
    if episode.level_began_at_step >= numbers[0]:
        return [status, _new_colours(episode), *present.whole_view(episode, board), legend], True
    if episode.world.pixels:
        lines, pictured = _of_pixels(episode, numbers, readings, board)
    else:
        lines, pictured = _of_symbols(episode, numbers, board)
    return [*lines, legend, status], pictured


def _of_symbols(episode: Episode, numbers: range, board: BoardView) -> Outcome:
    now, since = episode.grid_at(episode.steps), numbers[0] - 1
    net, last = (
        symbol_changes(episode.grid_at(n), now, episode.world.glyphs)
        for n in (since, episode.steps - 1)
    )
    if net is None or last is None:
        return present.whole_view(episode, board), True
    letters = present.new_letters(episode, board)
    if now.size <= _CHEAP_GRID and (len(numbers) > 1 or episode.verdicts[numbers[-1]].missed):
        return [present.frame(episode), *letters], False
    told = f"Net change since #{since}: {'; '.join(net) or pixel_steps.NO_CHANGE}"
    return [told * (len(numbers) > 1), *letters], False


def _of_pixels(
    episode: Episode, numbers: range, readings: StepReadings, board: BoardView
) -> Outcome:
    letters, since = board.changed_letters, numbers[0] - 1
    before, now = episode.grid_at(since), episode.grid_at(episode.steps)
    if any(episode.grid_at(n).shape != before.shape for n in numbers):
        return present.whole_view(episode, board), True
    # On large tiles the letters tell the net change better than the pixels do.
    by_letters = bool(letters) and board.tile_size >= _LARGE_TILE
    is_queue = len(numbers) > 1
    most = sizes_of(episode).changes
    by_pixels = is_queue and not by_letters
    lines = [pixel_steps.net_change(episode, since, readings, most)] if by_pixels else []
    if len(letters) > _MANY_LETTERS or np.count_nonzero(before != now) > _MANY_PIXELS:
        if episode.policy.small:
            return [*lines, "Much has changed: inspect board."], False
        return [*lines, board.text], True
    if episode.policy.small and not by_letters:
        return lines, False
    head = f"Net change since #{since}" if is_queue and by_letters else "On the board"
    lines.append(boards.letter_changes(letters, head))
    with_rows = by_letters and (is_queue or episode.verdicts[numbers[-1]].missed)
    if with_rows and not episode.policy.small:
        lines.append(board.rows)
    return [*lines, *present.new_letters(episode, board)], False


def _new_colours(episode: Episode) -> str:
    """Against the first and last frames of the levels before."""
    if not episode.world.pixels:
        return ""
    levels = range(episode.timeline[0].level + 1, episode.level + 1)
    starts = sorted({bisect_left(episode.timeline, n, key=lambda step: step.level) for n in levels})
    marks = [0, *(start - 1 for start in starts), *starts[:-1]]
    seen = np.concatenate([np.unique(episode.grid_at(step)) for step in marks])
    new = np.setdiff1d(episode.grid_at(episode.steps), seen).tolist()
    return f"New colours: {', '.join(map(str, new))}." if new else ""
