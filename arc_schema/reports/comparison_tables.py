"""A comparison as tables: for a terminal, in Markdown and as CSV."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from arc_common.terminal import printable
from arc_schema.reports.csv_writer import save_csv
from arc_schema.reports.flat_rows import columns_of, flat
from arc_schema.reports.score_tables import what_scores_are
from arc_schema.reports.table_printer import (
    Cells,
    dollars,
    for_markdown,
    markdown_lines,
    points,
    print_table,
)
from events.types import Predictor
from scoring.arms import Arm, Pair
from scoring.comparison import Comparison
from scoring.games import GameResult
from scoring.metric import range_in_words

_WORDS = {"Arm", "Pair", "Verdict", "Setting", "Value", "Arms", "Game"}


def numeric(rows: list[Cells]) -> set[str]:
    return rows[0].keys() - _WORDS


def print_comparison(comparison: Comparison) -> None:
    for _, rows in tables_of(comparison):
        print_table(rows, numeric(rows))
        print()
    for note in notes_of(comparison):
        print(printable(note, one_line=True))


def markdown(comparison: Comparison, images: dict[str, str]) -> str:
    """`images` gives each plot's description by its file's name."""
    lines = ["# Comparison"]
    for title, rows in tables_of(comparison):
        lines += ["", f"## {title}", "", *markdown_lines(rows, numeric(rows))]
    lines += ["", "## Notes", "", *(f"- {for_markdown(note)}" for note in notes_of(comparison))]
    lines += ["", "## Plots", "", *(f"![{words}]({name})" for name, words in images.items())]
    return "\n".join(lines) + "\n"


def write_csv_tables(comparison: Comparison, folder: Path) -> None:
    kind = {"baseline_kind": comparison.baseline_kind}
    for name, model, rows in (("arms", Arm, comparison.arms), ("pairs", Pair, comparison.pairs)):
        found = [flat(row) | (kind if row.metric.name == "rhae" else {}) for row in rows]
        save_csv(folder / f"{name}.csv", [*columns_of(model), *kind], found)
    save_csv(folder / "games.csv", columns_of(GameResult), map(flat, comparison.plays))


def tables_of(comparison: Comparison) -> Iterator[tuple[str, list[Cells]]]:
    mixed = len(comparison.metrics) > 1
    for metric in comparison.metrics:
        by = f", by {metric.label}" if mixed else ""
        arms = [arm for arm in comparison.arms if arm.metric == metric]
        yield f"Arms{by}", [_arm_row(arm, _is_open(comparison)) for arm in arms]
        if pairs := [pair for pair in comparison.pairs if pair.metric == metric]:
            yield f"Differences{by}", [*map(_pair_row, pairs)]
        if spent := [_actions_row(arm) for arm in arms if arm.split]:
            yield f"Where the actions went, and who predicted them{by}", spent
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
    scored = arm.metric.name != "rhae" or arm.at_least is not None
    ends = range_in_words(arm.at_least, arm.at_most) if scored else "-"
    return {
        "Arm": arm.name,
        arm.metric.label: points(arm.mean),
        "95% interval": range_in_words(arm.low, arm.high) if arm.n else "-",
        **({"Can end at": ends} if with_range else {}),
        f"{arm.unit.title()}s": f"{arm.n:,}",
        "Finished": f"{arm.finished}/{arm.finished + arm.unfinished}",
        "Levels won": f"{arm.levels_completed}/{arm.levels}",
        "Actions": f"{arm.actions:,}",
        "Tool calls": f"{arm.tool_calls:,}",
        "Tokens": f"{arm.tokens:,}",
        "Cost": dollars(arm.cost),
    }


def _actions_row(arm: Arm) -> Cells:
    counts = {
        **{name.title(): count for name, count in (arm.split or {}).items()},
        **{f"By {who}": arm.predicted.get(who, 0) for who in get_args(Predictor)},
        "By nobody": arm.actions - sum(arm.predicted.values()),
    }
    return {"Arm": arm.name, **{heading: f"{count:,}" for heading, count in counts.items()}}


def _pair_row(pair: Pair) -> Cells:
    return {
        "Pair": f"{pair.b} minus {pair.a}",
        "Difference": "-" if pair.difference is None else f"{pair.difference:+z.2f}",
        "95% interval": range_in_words(pair.low, pair.high) if pair.n else "-",
        f"{pair.unit.title()}s": f"{pair.n:,}",
        "Verdict": pair.verdict,
    }


def notes_of(comparison: Comparison) -> Iterator[str]:
    seeded = any(play.seed is not None for play in comparison.plays)
    yield (
        f"{what_scores_are(comparison.metrics, comparison.rules)} Differences are paired by "
        f"game{' and seed' * seeded}, and totals cover the finished games of all trials."
    )
    if any(arm.split for arm in comparison.arms):
        yield (
            "An action is on the final path, a probe, undone by a reset or a return, or missed by "
            'its prediction. "By" says who predicted it.'
        )
    if _is_open(comparison):
        yield (
            '"Can end at" is an arm\'s mean over all its games, with the unfinished ones at the '
            "lowest and at the highest score that they can still have."
        )
    yield from comparison.notes
