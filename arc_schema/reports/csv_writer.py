"""Writes every CSV table, so that text stays text in a spreadsheet and in a terminal."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from arc_common.terminal import printable

_Rows = Iterable[Mapping[str, object]]


def write_csv(file: TextIO, columns: Sequence[str], rows: _Rows, digits: int | None = 6) -> None:
    """Numbers are rounded to so many `digits`. None, or a column that a row lacks, is empty."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column), digits) for column in columns] for row in rows)


def save_csv(path: Path, columns: Sequence[str], rows: _Rows, digits: int | None = 6) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, columns, rows, digits)


def _cell(value: object, digits: int | None) -> object:
    if isinstance(value, str):
        # A spreadsheet runs a cell that begins like a formula.
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return round(value, digits) if isinstance(value, float) and digits is not None else value
