"""The board and its bars as text. The control reads it too, so it has no word of a world model."""

from collections.abc import Iterable

from worldmodel.board import BoardReader, Cell
from worldmodel.board.bars import Bar, Bars
from worldmodel.board.text import legend
from worldmodel.board.tiles import Reading

_LEGEND_CHARACTERS, _PLACES_TOLD, _BARS_TOLD = 2500, 8, 4
# For each bar, how many units are spent and how often it was refilled.
BarStates = dict[Bar, tuple[int, int]]


def board(reader: BoardReader, since: int = 0, whole: bool = False) -> str:
    """With the pictures of the letters that first appeared at the step `since` or later."""
    (_, x, y), (height, width) = reader.lattice, reader.tile_shape
    unit, marks = ("pixel ", "pixels") if reader.world.pixels else ("", "glyphs")
    if not reader.reading:
        return "Board: the frame has neither tiles nor sprites."
    if not reader.fits and not whole:
        why = "which has too many different looks"
        return f"Board: none fits this frame, {why}. Go by its {marks}."
    begins = f"{unit}({x}+{width}c,{y}+{height}r)"
    head = f"Board of {width}×{height} tiles; [c,r] begins at {begins}:"
    head = head if reader.on_grid else "Board of sprites, each at the top left pixel of its box:"
    return "\n".join([head, repr(reader.board()), *new_letters(reader, since, whole)])


def new_letters(reader: BoardReader, since: int, whole: bool = False) -> list[str]:
    if reader.by_glyph or (not reader.fits and not whole):
        return []
    born = {letter: looks[0].born for letter, looks in reader.looks.by_letter.items()}
    new = (look for look in reader.reading.values() if born.get(look.letter, 0) >= since)
    lines = legend(new, reader.world.glyphs)
    size = 0
    for count, line in enumerate(lines):
        if (size := size + len(line)) > _LEGEND_CHARACTERS and not whole:
            return [*lines[:count], f"({len(lines) - count} more letters: inspect board)"]
    return lines


def changed_letters(before: Reading, after: Reading) -> dict[Cell, str]:
    """For each cell whose letter changed, the change, such as "A→B"."""
    changed = {}
    for cell in sorted(before.keys() | after.keys()):
        was, now = (side[cell].letter if cell in side else "nothing" for side in (before, after))
        if was != now:
            changed[cell] = f"{was}→{now}"
    return changed


def letter_changes(changed: dict[Cell, str], heading: str) -> str:
    places: dict[str, list[Cell]] = {}
    for cell, change in changed.items():
        places.setdefault(change, []).append(cell)
    told = (f"{change} at {_some(cells)}" for change, cells in places.items())
    return f"{heading}: {'; '.join(told)}." if places else ""


def bar_readings(bars: Bars) -> str:
    """What each bar and counter shows, and how many actions that leaves."""
    told, limit = [], bars.limit
    for bar in (bar for bar in bars.found if bar.trusted):
        shows = f"shows {len(bar) - bar.spent}/{len(bar)}"
        if bar is limit:
            told.append(
                f"About {bar.actions_left} actions left on the bar at {_place(bar)}, which {shows}."
            )
        elif bar.follows == "actions":
            told.append(f"The bar at {_place(bar)} {shows}.")
        elif bar.follows == "events":
            told.append(f"The display at {_place(bar)} has {_marks(bar)}.")
        else:
            told.append(f"The counter at {_place(bar)}, perhaps of {bar.follows}, {shows}.")
    return " ".join(told[:_BARS_TOLD])


def bar_states(bars: Bars) -> BarStates:
    return {bar: (bar.spent, bar.refills) for bar in bars.found}


def bar_news(before: BarStates, bars: Bars) -> Iterable[str]:
    """What a step did to the bars, other than spending an action."""
    for bar in bars.found:
        spent, refills = before.get(bar, (0, 0))
        if bar.follows == "actions" and bar.refills > refills:
            yield f"the bar at {_place(bar)} was refilled"
        elif bar.follows == "events" and bar.spent != spent:
            yield f"the display at {_place(bar)} now has {_marks(bar)}"
        elif bar.follows != "actions" and bar.spent != spent:
            left = f"{len(bar) - bar.spent} of {len(bar)}"
            yield f"the counter at {_place(bar)}, perhaps of {bar.follows}, went to {left}"


def _marks(bar: Bar) -> str:
    return f"{bar.spent} of {len(bar)} marks changed"


def _place(bar: Bar) -> str:
    return "({},{})".format(*bar.box)


def _some(cells: list[Cell]) -> str:
    more = f" and {len(cells) - _PLACES_TOLD} more" if len(cells) > _PLACES_TOLD else ""
    return " ".join(map(str, cells[:_PLACES_TOLD])) + more
