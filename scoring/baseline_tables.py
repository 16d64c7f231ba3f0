"""Reads baselines from a CSV table, which has a row for each game or a row for each level."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from arc_common.errors import BadInput

Rows = Iterator[tuple[int, list[str]]]
_TITLE_ROWS = 50
_LEVEL = re.compile(r"level0*([1-9]\d{0,2})")
# A count of actions is whole, so three digits after a separator can only be thousands.
_COUNT = re.compile(r"(\d{1,9}|[1-9]\d{0,2}(?:[,.'\u2019\s]\d{3}){1,2})(?:[.,]0{1,2})?")
_EMPTY = ("", "-", "–", "na", "n/a", "#n/a", "nan", "null", "none")
_SUMMARIES = ("total", "totals", "sum", "mean", "average")
# In a table of scores, "actions" are the player's, so that name comes last.
_COUNT_COLUMNS = (
    *("baseline", "baselineactions", "baselines", "humanbaseline", "humanactions", "human"),
    "actions",
)


def parse_table(text: str, path: Path) -> dict[str, tuple[int, ...]]:
    header, rows = _find_header(text, path)
    found: dict[str, dict[int, int]] = {}
    for line, cells in rows:
        if not any(cells) or [*map(_heading, cells)] == header:
            continue
        try:
            if any(cells[len(header) :]):
                raise ValueError("the row has more cells than the header")
            row = dict(zip(header, cells, strict=False))
            game_id = row.get("gameid") or row.get("game", "")
            if game_id.lower() in _SUMMARIES or next(filter(None, cells)).lower() in _SUMMARIES:
                continue
            by_game = "level1" in header
            if not (levels := _levels(row) if by_game else _level(row, _count_column(header))):
                continue
            if not game_id:
                raise ValueError("the row names no game")
            known = found.setdefault(game_id, levels)
            differs = any(known.get(level, count) != count for level, count in levels.items())
            if differs or (by_game and len(known) != len(levels)):
                raise ValueError(f"{game_id} is listed again, with other baselines")
            known.update(levels)
        except ValueError as error:
            raise BadInput(f"{path}, line {line}: {error}") from None
    if not found:
        raise BadInput(f"{path}: the table has no row of baselines")
    return _in_order(found, path)


def _in_order(found: dict[str, dict[int, int]], path: Path) -> dict[str, tuple[int, ...]]:
    """Levels count from 1, or from 0 in a table that has a level 0."""
    first, baselines = min(1, *map(min, found.values())), {}
    for game_id, levels in found.items():
        numbers = range(first, first + len(levels))
        if gaps := [number for number in numbers if number not in levels]:
            raise BadInput(f"{path}: {game_id} has no level {gaps[0]}, but it has a later one")
        baselines[game_id] = tuple(levels[number] for number in numbers)
    return baselines


def _find_header(text: str, path: Path) -> tuple[list[str], Rows]:
    """The right delimiter is the one that makes a header of some row near the top."""
    for delimiter in ",;\t|":
        rows = _rows(text, delimiter, path)
        for line, cells in islice(rows, _TITLE_ROWS):
            header = [*map(_heading, cells)]
            by_level = "level" in header and _count_column(header)
            if not ("level1" in header or by_level) or {"gameid", "game"}.isdisjoint(header):
                continue
            read = [
                name
                for name in header
                if name in ("game", "gameid", "level", by_level) or _LEVEL.fullmatch(name)
            ]
            if twice := [name for name in read if read.count(name) > 1]:
                raise BadInput(f"{path}, line {line}: the column {twice[0]} is there twice")
            return header, rows
    raise BadInput(
        f"{path}: not a file of baselines: it is neither JSON nor a table with the columns "
        "game_id, level1, level2 and so on, or game_id, level and baseline"
    )


def _rows(text: str, delimiter: str, path: Path) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise BadInput(f"{path}, line {reader.line_num}: {error}") from None


def _heading(cell: str) -> str:
    """`Level 01` and `level_1` are both `level1`."""
    name = re.sub(r"[\W_]", "", cell.lower())
    return f"level{level[1]}" if (level := _LEVEL.fullmatch(name)) else name


def _count_column(header: list[str]) -> str:
    return next((name for name in _COUNT_COLUMNS if name in header), "")


def _level(row: dict[str, str], column: str) -> dict[int, int]:
    level, count = row.get("level", ""), row.get(column, "")
    if count.lower() in _EMPTY or level.lower() in _SUMMARIES:
        return {}
    return {_count("level", re.sub(r"(?i)^level[ _]?", "", level)): _count(column, count)}


def _levels(row: dict[str, str]) -> dict[int, int]:
    given = {
        int(level[1]): _count(name, cell)
        for name, cell in row.items()
        if (level := _LEVEL.fullmatch(name)) and cell.lower() not in _EMPTY
    }
    if gap := next((level for level in range(1, len(given) + 1) if level not in given), None):
        raise ValueError(f"level{gap} is empty, but a later level is not")
    stated = row.get("nlevels", "")
    if given and stated.lower() not in _EMPTY and _count("n_levels", stated) != len(given):
        raise ValueError(f"n_levels is {stated}, but the row has baselines for {len(given)}")
    return given


def _count(column: str, cell: str) -> int:
    if not (number := _COUNT.fullmatch(cell)):
        raise ValueError(f"{column} is {cell[:20]!r}, which is not a whole number")
    return int(re.sub(r"\D", "", number[1]))
