"""Scores runs and files, in any mix."""

from pathlib import Path

from arc_common.errors import BadInput
from arc_schema.reports.reading import read_options, read_results
from scoring.report import Report, combine
from scoring.rhae import Rules


def score(
    *sources: str | Path,
    rules: Rules = "current",
    baselines: str | Path | None = None,
    games_dir: str | Path | None = None,
) -> Report:
    """`baselines` replaces a game's own. `games_dir` serves files that hold only actions."""
    if not sources:
        raise BadInput("nothing to score: name a run or a file")
    known, folder = read_options(rules, baselines), str(games_dir) if games_dir else None
    return combine([*read_results([*map(Path, sources)], rules, known, folder)], rules)
