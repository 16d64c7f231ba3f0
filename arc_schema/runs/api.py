"""The functions with which a caller plays, resumes, forks and replays runs and experiments."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from arc_agent.progress import Progress
from arc_schema.runs import launch, preflight, replaying
from arc_schema.runs.experiments.definition import Experiment, read_experiment
from arc_schema.runs.experiments.preview import Preview, preview
from arc_schema.runs.experiments.schedule import schedule_of
from arc_schema.runs.options import (
    ExperimentOptions,
    Place,
    ResumeOptions,
    RunOptions,
    SourceOptions,
    settings_of,
    settings_of_new_run,
    takes_options,
)
from arc_schema.runs.supervision import ShowProgress
from arc_schema.runs.threads import awaitable, blocking, for_caller
from arc_schema.runs.watching import Watcher, watching
from configs.loading import amend, load_config, played_by, read_settings
from configs.schema import Config
from events.values import GameInfo
from scoring.comparison import Comparison
from scoring.reading import read_for_scoring
from scoring.report import Report, report


@blocking
@takes_options
def run(
    output: Place,
    *,
    config: Config | Place | None = None,
    watch: Watcher | None = None,
    progress: ShowProgress | None = None,
    **options: Unpack[RunOptions],
) -> Report:
    """Play games into the new run folder `output`. `config` may be a file or a preset's name."""
    launch.start(configure(config, options), Path(output), _showing(output, watch, progress))
    return _report(output)


@blocking
@takes_options
def resume(
    run: Place,
    *,
    config: Place | None = None,
    watch: Watcher | None = None,
    progress: ShowProgress | None = None,
    **options: Unpack[ResumeOptions],
) -> Report:
    """Go on with a run. `config` is a file whose settings amend those that the run had."""
    changes, show = _amendments(config, options), _showing(run, watch, progress)
    launch.resume(Path(run), changes, options.get("model"), show)
    return _report(run)


@blocking
@takes_options
def fork(
    run: Place,
    game: str,
    at: int,
    output: Place,
    *,
    config: Place | None = None,
    watch: Watcher | None = None,
    progress: ShowProgress | None = None,
    **options: Unpack[ResumeOptions],
) -> Report:
    """Start a new run that takes a local game up after its first `at` actions."""
    changes, show = _amendments(config, options), _showing(output, watch, progress)
    launch.fork(Path(run), game, at, Path(output), changes, options.get("model"), show)
    return _report(output)


@blocking
@takes_options
def experiment(
    file: Place,
    output: Place,
    *,
    progress: ShowProgress | None = None,
    **options: Unpack[ExperimentOptions],
) -> Comparison:
    """Play whatever the folder `output` still lacks of an experiment, and compare its arms.

    `file` may be the name of an experiment that comes with arc-schema.
    """
    # Its tables and plots are slow to import, and a single run needs neither.
    from arc_schema.reports.comparison import compare

    show = for_caller(progress or launch.show_nothing)
    launch.experiment(_experiment(file, options), Path(output), show)
    return compare(output)


run_async, resume_async, fork_async = awaitable(run), awaitable(resume), awaitable(fork)
experiment_async = awaitable(experiment)


@blocking
@takes_options
def preview_experiment(file: Place, output: Place, **options: Unpack[ExperimentOptions]) -> Preview:
    """Say what `experiment` would play with the same arguments, and estimate the cost."""
    return preview(schedule_of(_experiment(file, options), Path(output).absolute()))


@blocking
def replay(run: Place, *, games_dir: Place | None = None) -> replaying.Replay:
    """Check a run's log, and play its actions again on the games that are at hand."""
    return replaying.replay(Path(run), str(games_dir) if games_dir else None)


@blocking
@takes_options
def games(
    *, config: Config | Place | None = None, **options: Unpack[SourceOptions]
) -> list[GameInfo]:
    """List the games that `run` could play with these settings."""
    offered, _ = preflight.offered_games(preflight.with_absolute_paths(configure(config, options)))
    return list(offered.values())


def configure(config: Config | Place | None, options: Mapping[str, Any]) -> Config:
    """Return the config of a new run."""
    flags = settings_of_new_run(options)
    settled = amend(config, flags) if isinstance(config, Config) else load_config(config, **flags)
    return played_by(settled, options.get("model"))


def _amendments(config: Place | None, options: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [*([read_settings(config)[1]] if config else []), settings_of(options)]


def _experiment(file: Place, options: ExperimentOptions) -> Experiment:
    found = read_experiment(file, settings_of_new_run(options), options.get("trials"))
    return found.given_as(file, options)


def _report(folder: Place) -> Report:
    return report([read_for_scoring(Path(folder))])


def _showing(folder: Place, watch: Watcher | None, progress: ShowProgress | None) -> ShowProgress:
    listeners = [*filter(None, (progress, watch and watching(Path(folder), watch)))]

    def show(update: Progress) -> None:
        for listener in listeners:
            listener(update)

    return for_caller(show)
