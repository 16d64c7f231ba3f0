"""A report as a table for people, and as CSV."""

import csv
import sys
from collections.abc import Collection

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arc_schema.reports.cells import csv_text, printable
from scoring.attempts import AttemptScore
from scoring.report import GameScore, Report, best_attempts, total_cost

Row = dict[str, str]
_NUMERIC = ("Levels", "Actions", "First attempt", "Best-of", "Tokens", "Cost")
_CSV_HEADER = (
    *("game_id", "attempt", "model", "level", "cleared", "actions", "baseline"),
    *("level_score", "game_score", "counts", "baseline_kind", "run"),
)


def print_report(report: Report) -> None:
    by_run: dict[str | None, list[AttemptScore]] = {}
    for attempt in report.attempts:
        by_run.setdefault(attempt.run, []).append(attempt)
    games = [game for attempts in by_run.values() for game in best_attempts(attempts)]
    games.sort(key=lambda game: game.game_id)
    rows = [_game_row(game, by_run[game.run], report) for game in games]
    total = {
        "Game": "Total",
        "Levels": _levels(*report.games),
        "Actions": f"{sum(game.actions for game in report.games):,}",
        "First attempt": points(report.first_attempt_score),
        "Best-of": points(report.score),
        **_spending(report, report.usage.total, report.cost),
    }
    rows = [{heading: printable(cell) for heading, cell in row.items()} for row in [*rows, total]]
    if sys.stdout.isatty():
        _print_rich(rows)
    else:
        print_plain(rows, _NUMERIC)
    print(f"Scores are RHAE under the {report.rules} rules.")
    if report.predicted_share is not None:
        print(
            f"{report.predicted_share:.0%} of actions were sent with a prediction, and "
            f"{report.unpredicted_single_share:.0%} one at a time without one."
        )
    for note in report.notes:
        print(printable(note))


def _game_row(game: GameScore, of_its_run: list[AttemptScore], report: Report) -> Row:
    attempts = [attempt for attempt in of_its_run if attempt.game_id == game.game_id]
    ending = game.ending or ("unfinished" if game.models else "not started")
    return {
        "Game": game.game_id,
        **({"Run": game.run} if game.run else {}),
        "Model": " > ".join(dict.fromkeys(game.models)),
        "Levels": _levels(game),
        "Actions": f"{game.actions:,}",
        "Attempt": f"{game.attempt}" + ("" if game.origin == "first" else f" ({game.origin})"),
        "First attempt": points(game.first_attempt_score),
        "Best-of": points(game.score),
        **_spending(report, sum(attempt.usage.total for attempt in attempts), total_cost(attempts)),
        "Ending": f"{ending}: {game.detail}" if game.detail else ending,
    }


def _levels(*games: GameScore) -> str:
    levels = sum(game.levels for game in games) if all(game.levels for game in games) else "?"
    return f"{sum(game.levels_completed for game in games)}/{levels}"


def points(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:,.2f}"


def _spending(report: Report, tokens: int, cost: float | None) -> Row:
    if not report.usage.total and not report.cost:
        return {}
    return {"Tokens": f"{tokens:,}", "Cost": dollars(cost)}


def _print_rich(rows: list[Row]) -> None:
    """In a narrow terminal the long cells move below the table, one column after the other."""
    console, below = Console(), list[str]()
    unlimited = console.options.update_width(10_000)

    def fits(gap: int = 1) -> bool:
        return console.measure(_table(rows, gap), options=unlimited).maximum <= console.width

    games = rows[:-1]
    if not fits():
        for row in games:
            row["Ending"], _, detail = row["Ending"].partition(": ")
            below += [f"{_row_name(row)}: {detail}"] if detail else []
    if not fits():
        players: dict[str, list[str]] = {}
        for row in games:
            players.setdefault(row.pop("Model"), []).append(_row_name(row))
        below += [
            f"Played by {model}: {', '.join(ids)}." for model, ids in players.items() if model
        ]
    if fits(gap=0):
        console.print(_table(rows, gap=int(fits())))
    else:
        print_plain(rows, _NUMERIC)
    for line in below:
        print(line)


def _row_name(row: Row) -> str:
    return f"{row['Game']} in {row['Run']}" if "Run" in row else row["Game"]


def _table(rows: list[Row], gap: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, padding=(0, gap, 0, 0), pad_edge=False, show_edge=False)
    for heading in rows[0]:
        table.add_column(
            heading.replace(" ", "\n"), justify="right" if heading in _NUMERIC else "left"
        )
    for row in rows:
        style = "bold" if row is rows[-1] else None
        table.add_row(*(Text(row.get(heading, "")) for heading in rows[0]), style=style)
    return table


def print_plain(rows: list[Row], numeric: Collection[str]) -> None:
    lines = [{heading: heading for heading in rows[0]}, *rows]
    widths = {heading: max(len(line.get(heading, "")) for line in lines) for heading in rows[0]}
    for line in lines:
        cells = [
            f"{line.get(heading, ''):{'>' if heading in numeric else '<'}{width}}"
            for heading, width in widths.items()
        ]
        print("  ".join(cells).rstrip())


def print_csv(report: Report) -> None:
    """A row per level of each attempt. `counts` marks the attempt that gives the game's score."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_CSV_HEADER)
    best = {game.game_id: game for game in report.games}
    for attempt in report.attempts:
        game = best.get(attempt.game_id)
        counts = game is not None and all(getattr(game, name) == value for name, value in attempt)
        if counts:
            del best[attempt.game_id]
        kind = "" if attempt.score is None else attempt.baseline_kind
        ending = [int(counts), kind, csv_text(attempt.run or "")]
        writer.writerows([*row, *ending] for row in _level_rows(attempt))


def _level_rows(attempt: AttemptScore) -> list[list[object]]:
    scored = attempt.score is not None
    return [
        [
            csv_text(attempt.game_id),
            attempt.attempt,
            csv_text(attempt.models[-1] if attempt.models else ""),
            level + 1,
            int(level < attempt.levels_completed),
            actions,
            attempt.baselines[level] if scored else "",
            round(attempt.level_scores[level], 6) if scored else "",
            "" if attempt.score is None else round(attempt.score, 6),
        ]
        for level, actions in enumerate(attempt.level_actions)
    ]
