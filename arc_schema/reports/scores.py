"""Scores runs and files, in any mix."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from arc_common.errors import BadInput
from arc_schema.formats.event_lines import read_event_lines
from arc_schema.formats.scorecards import score_scorecard
from arc_schema.formats.sources import paths_of, read_plays, shape_of
from arc_schema.reports.named_runs import find_runs, has_begun
from events.run import fold_run
from scoring.baselines import Baselines, read_baselines
from scoring.reading import read_for_scoring
from scoring.report import Report, ScoredRun, combine, score_run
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
    check_rules(rules)
    known = read_baselines(Path(baselines)) if baselines else {}
    folder = str(games_dir) if games_dir else None
    runs = list(scored_runs([*map(Path, sources)], rules, known, folder))
    return combine([run.named(name) if len(runs) > 1 else run for name, run in runs], rules)


def check_rules(rules: str) -> None:
    if rules not in ("current", "launch"):
        raise BadInput(f"unknown rules {rules!r}; there are: current, launch")


def scored_runs(
    sources: Sequence[Path], rules: Rules, baselines: Baselines, games_dir: str | None
) -> Iterator[tuple[str, ScoredRun]]:
    """The plays in one folder make one run, and so do all the plays that are named one by one."""
    plays: dict[Path | None, list[Path]] = {}
    for source in sources:
        for path in paths_of(run.folder for run in find_runs([source]) if has_begun(run)):
            match shape_of(path):
                case "run":
                    yield str(path), score_run(read_for_scoring(path), rules, baselines)
                case "events":
                    yield str(path), score_run(fold_run(read_event_lines(path)), rules, baselines)
                case "scorecard":
                    yield str(path), score_scorecard(path, rules, baselines)
                case _:
                    plays.setdefault(None if path == source else source, []).append(path)
    for folder, files in plays.items():
        name = folder or (files[0] if len(files) == 1 else f"{files[0]} and {len(files) - 1} more")
        run = fold_run(read_plays(files, baselines, games_dir, frames=False))
        yield str(name), score_run(run, rules, baselines)
