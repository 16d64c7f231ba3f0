"""Compares the arms of an experiment, or any runs, and writes the tables and plots."""

from pathlib import Path

import structlog

from arc_common.errors import BadInput
from arc_common.outputs import staged
from arc_schema.reports.comparison_tables import markdown, write_csv_tables
from arc_schema.reports.named_runs import find_runs
from arc_schema.reports.scores import check_rules
from arc_schema.reports.trials import read_trial
from arc_schema.runs.experiments.folder import COMPARISON_FOLDER, is_experiment
from scoring.baselines import read_baselines
from scoring.comparison import Comparison, compare_trials
from scoring.rhae import Rules


def compare(
    *sources: str | Path,
    output: str | Path | None = None,
    rules: Rules = "current",
    baselines: str | Path | None = None,
) -> Comparison:
    """Tables and plots go to `output`. Without it, an experiment's own are brought up to date."""
    check_rules(rules)
    known = read_baselines(Path(baselines)) if baselines else {}
    trials = [read_trial(run, rules, known) for run in find_runs(sources)]
    comparison = compare_trials(trials, rules)
    if output is not None:
        _write(comparison, Path(output), replace=False)
    elif len(sources) == 1 and is_experiment(folder := Path(sources[0])):
        try:
            _write(comparison, folder / COMPARISON_FOLDER, replace=True)
        except BadInput as error:
            # Somebody else's experiment can still be compared.
            structlog.get_logger().warning(f"{error}. Name another folder with -o.")
    return comparison


def _write(comparison: Comparison, output: Path, replace: bool) -> None:
    # matplotlib takes a second to import.
    from arc_schema.reports.plots import write_plots

    with staged(output, replace) as folder:
        write_csv_tables(comparison, folder)
        text = markdown(comparison, write_plots(comparison, folder))
        (folder / "comparison.md").write_text(text, encoding="utf-8")
