"""Compares the arms of an experiment, or any runs, and writes the tables and plots."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import structlog

from arc_common.errors import BadInput
from arc_common.outputs import staged
from arc_schema.reports.comparison_latex import latex
from arc_schema.reports.comparison_tables import markdown, write_csv_tables
from arc_schema.reports.finding_runs import find_runs
from arc_schema.reports.reading import read_options, read_trial
from arc_schema.runs.experiments.folder import (
    COMPARISON_FOLDER,
    Member,
    experiment_of,
    is_experiment,
)
from scoring.comparison import Comparison, compare_results
from scoring.results import RunResult
from scoring.rhae import Rules


def compare(
    *sources: str | Path,
    output: str | Path | None = None,
    rules: Rules = "current",
    baselines: str | Path | None = None,
) -> Comparison:
    """Tables and plots go to `output`. Without it, an experiment's own are brought up to date."""
    known, members = read_options(rules, baselines), find_runs(sources)
    trials = [read_trial(member, rules, known, split=True) for member in members]
    comparison = compare_results(_in_arms(trials, members), rules)
    if output is not None:
        _write(comparison, Path(output), anew=False)
    elif len(sources) == 1 and is_experiment(folder := Path(sources[0])):
        try:
            _write(comparison, folder / COMPARISON_FOLDER, anew=True)
        except BadInput as error:
            # Somebody else's experiment can still be compared.
            structlog.get_logger().warning(f"{error}. Name another folder with -o.")
    return comparison


def _in_arms(trials: list[RunResult], members: Sequence[Member]) -> list[RunResult]:
    """Runs that were moved out of an experiment form its arms again, unless two would then be the
    same trial, or nothing would be left to compare. Any other run that is named is an arm.
    """
    apart = [
        replace(trial, arm=member.arm, trial=member.trial)
        for trial, member in zip(trials, members, strict=True)
    ]
    regrouped = [
        own if experiment_of(member.folder) else logged
        for logged, own, member in zip(trials, apart, members, strict=True)
    ]
    clash = len({(trial.arm, trial.trial) for trial in regrouped}) < len(trials)
    merged = len({trial.arm for trial in regrouped}) == 1 < len({trial.arm for trial in apart})
    return apart if clash or merged else regrouped


def _write(comparison: Comparison, output: Path, anew: bool) -> None:
    # matplotlib takes a second to import.
    from arc_schema.reports.comparison_plots import write_plots

    with staged(output, replace=anew) as folder:
        write_csv_tables(comparison, folder)
        text = markdown(comparison, write_plots(comparison, folder))
        (folder / "comparison.md").write_text(text, encoding="utf-8")
        (folder / "comparison.tex").write_text(latex(comparison), encoding="utf-8")
