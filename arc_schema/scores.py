"""Scores runs and files, in any mix."""

from pathlib import Path

from arc_common.errors import BadInput
from arc_schema.formats.event_lines import read_event_lines
from arc_schema.formats.sources import paths_of, read_plays, shape_of
from events.run import fold_run
from scoring.baselines import read_baselines
from scoring.reading import read_for_scoring
from scoring.report import Report, report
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
    if rules not in ("current", "launch"):
        raise BadInput(f"unknown rules {rules!r}; there are: current, launch")
    known = read_baselines(Path(baselines)) if baselines else {}
    runs, plays = [], []
    for path in paths_of(sources):
        match shape_of(path):
            case "run":
                runs.append(read_for_scoring(path))
            case "events":
                runs.append(fold_run(read_event_lines(path)))
            case _:
                plays.append(path)
    if plays:
        folder = str(games_dir) if games_dir else None
        runs.append(fold_run(read_plays(plays, known, folder, frames=False)))
    return report(runs, rules, known)
