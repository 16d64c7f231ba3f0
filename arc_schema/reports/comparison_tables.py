"""A comparison as tables: for a terminal, in Markdown and as CSV."""

from collections.abc import Iterator
from pathlib import Path

from arc_common.terminal import printable
from arc_schema.reports.csv_writer import save_csv
from arc_schema.reports.table_printer import (
    Cells,
    dollars,
    for_markdown,
    markdown_lines,
    points,
    print_table,
)
from scoring.comparison import Arm, Comparison, Pair
from scoring.games import GameResult
from scoring.metric import RHAE

_NUMERIC = (
    *(RHAE.name, "95% interval", "Can end at", "Games", "Finished", "Levels won", "Actions"),
    *("Tool calls", "Tokens", "Cost", "Difference"),
)


def print_comparison(comparison: Comparison) -> None:
    for _, rows in _tables(comparison):
        print_table(rows, _NUMERIC)
        print()
    for note in _notes(comparison):
        print(printable(note, one_line=True))


def markdown(comparison: Comparison, images: dict[str, str]) -> str:
    """`images` gives each plot's description by its file's name."""
    lines = ["# Comparison"]
    for title, rows in _tables(comparison):
        lines += ["", f"## {title}", "", *markdown_lines(rows, _NUMERIC)]
    lines += ["", "## Notes", "", *(f"- {for_markdown(note)}" for note in _notes(comparison))]
    lines += ["", "## Plots", "", *(f"![{words}]({name})" for name, words in images.items())]
    return "\n".join(lines) + "\n"


def write_csv_tables(comparison: Comparison, folder: Path) -> None:
    kind = {"baseline_kind": comparison.baseline_kind}
    for name, model, rows in (("arms", Arm, comparison.arms), ("pairs", Pair, comparison.pairs)):
        columns = [field for field in model.model_fields if field not in ("scores", "differences")]
        save_csv(folder / f"{name}.csv", [*columns, *kind], [dict(row) | kind for row in rows])
    save_csv(folder / "games.csv", [*GameResult.model_fields], map(dict, comparison.plays))


def _tables(comparison: Comparison) -> Iterator[tuple[str, list[Cells]]]:
    yield "Arms", [_arm_row(arm, _is_open(comparison)) for arm in comparison.arms]
    if comparison.pairs:
        yield "Differences", [*map(_pair_row, comparison.pairs)]
    settings = [
        {"Setting": name, "Value": value, "Arms": ", ".join(arms)}
        for name, values in comparison.settings.items()
        for value, arms in values.items()
    ]
    if settings:
        yield "Settings that differ", settings


def _is_open(comparison: Comparison) -> bool:
    return any(arm.unfinished for arm in comparison.arms)


def _arm_row(arm: Arm, with_range: bool) -> Cells:
    return {
        "Arm": arm.name,
        RHAE.name: points(arm.mean),
        "95% interval": _between(arm.low, arm.high),
        **({"Can end at": _between(arm.at_least, arm.at_most)} if with_range else {}),
        "Games": f"{arm.n:,}",
        "Finished": f"{arm.finished}/{arm.finished + arm.unfinished}",
        "Levels won": f"{arm.levels_completed}/{arm.levels}",
        "Actions": f"{arm.actions:,}",
        "Tool calls": f"{arm.tool_calls:,}",
        "Tokens": f"{arm.tokens:,}",
        "Cost": dollars(arm.cost),
    }


def _pair_row(pair: Pair) -> Cells:
    return {
        "Pair": f"{pair.b} minus {pair.a}",
        "Difference": "-" if pair.difference is None else f"{pair.difference:+z.2f}",
        "95% interval": _between(pair.low, pair.high),
        "Games": f"{pair.n:,}",
        "Verdict": pair.verdict,
    }


def _between(low: float | None, high: float | None) -> str:
    return "-" if low is None else f"{low:z.2f} to {high:z.2f}"


def _notes(comparison: Comparison) -> Iterator[str]:
    yield (
        f"Scores are {RHAE.name} under the {comparison.rules} rules. Differences are paired by "
        "game, and totals cover the finished games of all trials."
    )
    if _is_open(comparison):
        yield (
            '"Can end at" is an arm\'s mean over all its games, with the unfinished ones at their '
            "score so far, and at the highest."
        )
    yield from comparison.notes
