"""A comparison as LaTeX tables, for \\input in a document that loads booktabs."""

from collections.abc import Iterator

from arc_common.terminal import printable
from arc_schema.reports.comparison_tables import notes_of, numeric, tables_of
from arc_schema.reports.table_printer import Cells, points
from scoring.comparison import Comparison

_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        # After the end of a row, a bracket or a star would be read as its option.
        **{mark: f"{{{mark}}}" for mark in "[]*-`'"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    }
)


def latex(comparison: Comparison) -> str:
    lines = [r"% These tables need \usepackage{booktabs}."]
    for title, rows in tables_of(comparison):
        right = [heading in numeric(rows) for heading in rows[0]]
        lines += _table(title, [[*rows[0]], *(_cells(row) for row in rows)], right)
    for metric in comparison.metrics:
        arms = [arm for arm in comparison.arms if arm.metric == metric]
        games = sorted({play.game_id for play in comparison.plays if play.metric == metric})
        table = [
            ["Game", *(arm.name for arm in arms)],
            *([game, *(points(arm.scores.get(game)) for arm in arms)] for game in games),
            ["Mean", *(points(arm.mean) for arm in arms)],
        ]
        lines += _table(f"Games, by {metric.label}", table, [False, *[True] * len(arms)])
    lines += (f"\n{_text(note)}" for note in notes_of(comparison))
    return "\n".join(lines) + "\n"


def _cells(row: Cells) -> list[str]:
    return [*row.values()]


def _table(title: str, table: list[list[str]], right: list[bool]) -> Iterator[str]:
    heading, *rows = (" & ".join(map(_text, cells)) + r" \\" for cells in table)
    columns = "".join("r" if is_right else "l" for is_right in right)
    yield from ("", r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{_text(title)}}}")
    yield from (rf"\begin{{tabular}}{{{columns}}}", r"\toprule", heading, r"\midrule", *rows)
    yield from (r"\bottomrule", r"\end{tabular}", r"\end{table}")


def _text(text: str) -> str:
    return printable(text, one_line=True).translate(_ESCAPES)
