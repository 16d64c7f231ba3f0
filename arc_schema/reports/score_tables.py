"""The report of `score`, as a table for people and as CSV."""

import shutil
import sys
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from arc_common.terminal import printable
from arc_schema.reports.csv_writer import write_csv
from arc_schema.reports.table_printer import Cells, dollars, points, print_table, table_lines
from scoring.attempts import AttemptScore, total_cost
from scoring.games import counting_attempt, rival_attempts
from scoring.grouping import grouped
from scoring.metric import RHAE, Scale
from scoring.report import GameScore, MetricScore, Report, game_scores

_NUMERIC = ("Levels", "Actions", "First attempt", "Best-of", "Tokens", "Cost")
_CSV_COLUMNS = (
    *("game_id", "attempt", "model", "level", "cleared", "actions", "baseline"),
    *("level_score", "game_score", "counts", "baseline_kind", "run", "metric", "seed"),
)


def print_report(report: Report) -> None:
    rows = [
        _game_row(attempts, report)
        for of_game in rival_attempts(report.attempts)
        for attempts in grouped(of_game, lambda attempt: attempt.run).values()
    ]
    totals = [_total_row(means, report) for means in report.metrics]
    below = _make_narrow(rows, totals) if sys.stdout.isatty() else []
    print_table([*rows, *totals], _NUMERIC)
    below.append(what_scores_are([means.metric for means in report.metrics], report.rules))
    if report.predicted_share is not None:
        below.append(
            f"{report.predicted_share:.0%} of actions were sent with a prediction, and "
            f"{report.unpredicted_single_share:.0%} one at a time without one."
        )
    for line in (*below, *report.notes):
        print(printable(line, one_line=True))


def what_scores_are(metrics: Sequence[Scale], rules: str) -> str:
    names = [f"RHAE under the {rules} rules" if m == RHAE else m.label for m in metrics or [RHAE]]
    if len(names) == 1:
        return f"Scores are {names[0]}."
    return f"Scores are in several metrics, each averaged apart: {'; '.join(names)}."


def _total_row(means: MetricScore, report: Report) -> Cells:
    games = [game for game in report.games if game.metric == means.metric]
    return {
        "Game": "Total",
        "Metric": means.metric.label,
        "Levels": _levels(*games),
        "Actions": f"{sum(game.actions for game in games):,}",
        "First attempt": points(means.first_attempt_score),
        "Best-of": points(means.score),
        **_spending(report, [a for a in report.attempts if a.metric == means.metric]),
    }


def _game_row(attempts: list[AttemptScore], report: Report) -> Cells:
    (game,) = game_scores(attempts)
    ending = game.ending or ("unfinished" if game.models else "not started")
    return {
        "Game": game.game_id,
        **({"Run": game.run} if game.run else {}),
        "Model": " > ".join(game.players),
        "Levels": _levels(game),
        "Actions": f"{game.actions:,}",
        "Attempt": f"{game.attempt}" + ("" if game.origin == "first" else f" ({game.origin})"),
        **({"Metric": game.metric.label} if len(report.metrics) > 1 else {}),
        "First attempt": points(game.first_attempt_score),
        "Best-of": points(game.score),
        **_spending(report, attempts),
        "Ending": f"{ending}: {game.detail}" if game.detail else ending,
    }


def _levels(*games: GameScore) -> str:
    levels = sum(game.levels for game in games) if all(game.levels for game in games) else "?"
    return f"{sum(game.levels_completed for game in games)}/{levels}"


def _spending(report: Report, attempts: Sequence[AttemptScore]) -> Cells:
    if not report.usage.total and not report.cost:
        return {}
    tokens = sum(attempt.usage.total for attempt in attempts)
    return {"Tokens": f"{tokens:,}", "Cost": dollars(total_cost(attempts))}


def _make_narrow(rows: list[Cells], totals: list[Cells]) -> list[str]:
    """Take long cells out until the table fits the terminal, and return them as lines."""

    def fits() -> bool:
        widest = max(map(cell_len, table_lines([*rows, *totals])))
        return widest <= shutil.get_terminal_size().columns

    below = []
    if not fits():
        for row in rows:
            row["Ending"], _, detail = row["Ending"].partition(": ")
            below += [f"{_row_name(row)}: {detail}"] if detail else []
    if not fits():
        for model, played in grouped(rows, lambda row: row.pop("Model")).items():
            below += [f"Played by {model}: {', '.join(map(_row_name, played))}."] if model else []
    return below


def _row_name(row: Cells) -> str:
    return f"{row['Game']} in {row['Run']}" if "Run" in row else row["Game"]


def print_csv(report: Report) -> None:
    """A row per level of each attempt. `counts` marks the attempt that gives the game's score."""
    write_csv(sys.stdout, _CSV_COLUMNS, _csv_rows(report))


def _csv_rows(report: Report) -> Iterator[dict[str, object]]:
    counting = {id(counting_attempt(tried)) for tried in rival_attempts(report.attempts)}
    for attempt in report.attempts:
        for level in attempt.level_rows():
            yield {
                **attempt.model_dump(include={"game_id", "attempt", "run", "seed"}),
                "metric": attempt.metric.label,
                **level,
                "model": attempt.models[-1] if attempt.models else None,
                "cleared": int(level["cleared"]),
                "level_score": level.get("score"),
                "game_score": attempt.score,
                "counts": int(id(attempt) in counting),
            }
