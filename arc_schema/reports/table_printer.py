"""Lays out every table that is printed. Its cells are text, whatever they hold."""

import re
from collections.abc import Collection, Sequence

from rich.cells import cell_len

from arc_common.terminal import printable

# The cells of one line, by their headings.
Cells = dict[str, str]


def print_table(rows: Sequence[Cells], numeric: Collection[str] = ()) -> None:
    for line in table_lines(rows, numeric):
        print(line)


def table_lines(rows: Sequence[Cells], numeric: Collection[str] = ()) -> list[str]:
    """The first row gives the headings, and a later one may lack some. No line is wrapped."""
    columns = []
    for heading in rows[0] if rows else ():
        texts = [heading, *(row.get(heading, "") for row in rows)]
        cells = [printable(text, one_line=True) for text in texts]
        width = max(map(cell_len, cells))
        gaps = [(cell, " " * (width - cell_len(cell))) for cell in cells]
        columns.append([gap + cell if heading in numeric else cell + gap for cell, gap in gaps])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


def markdown_lines(rows: Sequence[Cells], numeric: Collection[str] = ()) -> list[str]:
    rule = ["---:" if heading in numeric else "---" for heading in rows[0]]
    table = [[*rows[0]], rule, *([*row.values()] for row in rows)]
    return [f"| {' | '.join(map(for_markdown, cells))} |" for cells in table]


def for_markdown(text: str) -> str:
    """An underscore within a word has no meaning there, and settings' names are full of them."""
    line = printable(text, one_line=True)
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line)


def points(score: float | None) -> str:
    return "-" if score is None else f"{score:z.2f}"


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:,.2f}"
