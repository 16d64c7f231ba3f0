"""A comparison as tables: for a terminal, in Markdown and as CSV."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from arc_schema.reports.cells import csv_text, for_markdown, printable
from arc_schema.reports.tables import Row, dollars, points, print_plain
from scoring.comparison import Arm, Comparison, Pair
from scoring.plays import Play

_NUMERIC = (
    *("RHAE", "95% interval", "Games", "Finished", "Levels won", "Actions", "Tool calls"),
    *("Tokens", "Cost", "Difference"),
)


def print_comparison(comparison: Comparison) -> None:
    for _, rows in _tables(comparison):
        print_plain([{name: printable(row[name]) for name in row} for row in rows], _NUMERIC)
        print()
    for note in _notes(comparison):
        print(printable(note))


def markdown(comparison: Comparison, images: dict[str, str]) -> str:
    """`images` gives each plot's description by its file's name."""
    lines = ["# Comparison"]
    for title, rows in _tables(comparison):
        rule = ["---:" if heading in _NUMERIC else "---" for heading in rows[0]]
        table = [[*rows[0]], rule, *([*row.values()] for row in rows)]
        lines += ["", f"## {title}", ""]
        lines += [f"| {' | '.join(map(for_markdown, cells))} |" for cells in table]
    lines += ["", "## Notes", "", *(f"- {for_markdown(note)}" for note in _notes(comparison))]
    lines += ["", "## Plots", "", *(f"![{words}]({name})" for name, words in images.items())]
    return "\n".join(lines) + "\n"


def write_csv_tables(comparison: Comparison, folder: Path) -> None:
    kind = {"baseline_kind": "reference" if comparison.not_human else "human"}
    _write_csv(folder / "arms.csv", Arm, comparison.arms, kind)
    _write_csv(folder / "pairs.csv", Pair, comparison.pairs, kind)
    _write_csv(folder / "games.csv", Play, comparison.plays, {})


def _write_csv(
    path: Path, model: type[BaseModel], rows: Sequence[BaseModel], constants: dict[str, str]
) -> None:
    columns = [name for name in model.model_fields if name != "scores"]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*columns, *constants])
        for row in rows:
            writer.writerow([*(_cell(getattr(row, name)) for name in columns), *constants.values()])


def _cell(value: object) -> object:
    if isinstance(value, str):
        return csv_text(value)
    return round(value, 6) if isinstance(value, float) else value


def _tables(comparison: Comparison) -> Iterator[tuple[str, list[Row]]]:
    yield "Arms", [*map(_arm_row, comparison.arms)]
    if comparison.pairs:
        yield "Differences", [*map(_pair_row, comparison.pairs)]
    settings = [
        {"Setting": name, "Value": value, "Arms": ", ".join(arms)}
        for name, values in comparison.settings.items()
        for value, arms in values.items()
    ]
    if settings:
        yield "Settings that differ", settings


def _arm_row(arm: Arm) -> Row:
    return {
        "Arm": arm.name,
        "RHAE": points(arm.mean),
        "95% interval": _interval(arm),
        "Games": f"{arm.n:,}",
        "Finished": f"{arm.finished}/{arm.finished + arm.unfinished}",
        "Levels won": f"{arm.levels_completed}/{arm.levels}",
        "Actions": f"{arm.actions:,}",
        "Tool calls": f"{arm.tool_calls:,}",
        "Tokens": f"{arm.tokens:,}",
        "Cost": dollars(arm.cost),
    }


def _pair_row(pair: Pair) -> Row:
    return {
        "Pair": f"{pair.b} minus {pair.a}",
        "Difference": "-" if pair.difference is None else f"{pair.difference:+z.2f}",
        "95% interval": _interval(pair),
        "Games": f"{pair.n:,}",
        "Verdict": pair.verdict,
    }


def _interval(estimate: Arm | Pair) -> str:
    return "-" if estimate.low is None else f"{estimate.low:z.2f} to {estimate.high:z.2f}"


def _notes(comparison: Comparison) -> list[str]:
    return [
        f"Scores are RHAE under the {comparison.rules} rules. Differences are paired by game, "
        "and totals cover the finished games of all trials.",
        *comparison.notes,
    ]
