"""The one path from a run's folder, or from another program's file, to its result."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arc_common.errors import BadInput
from arc_schema.formats.event_lines import read_event_lines
from arc_schema.formats.scorecards import score_scorecard
from arc_schema.formats.sources import paths_of, read_plays, shape_of
from arc_schema.reports.finding_runs import find_runs, folder_of, has_begun
from arc_schema.runs.experiments.folder import Member
from arc_schema.runs.run_lock import is_live
from events.log import LOG_NAME, DamagedLog, Log
from scoring.baselines import Baselines, read_baselines
from scoring.reading import read_for_scoring
from scoring.results import RunResult, result_of
from scoring.rhae import Rules
from scoring.step_classes import StepClass
from scoring.tally import RunTally


def read_options(rules: str, baselines: str | Path | None) -> Baselines:
    """Check the rules, and return the baselines in the file."""
    if rules not in ("current", "launch"):
        raise BadInput(f"unknown rules {rules!r}; there are: current, launch")
    return read_baselines(Path(baselines)) if baselines else {}


def read_results(
    sources: Sequence[Path], rules: Rules, baselines: Baselines, games_dir: str | None = None
) -> Iterator[RunResult]:
    """The plays in one folder make one run, and so do all the plays that are named one by one."""
    plays: dict[Path | None, list[Path]] = {}
    for source in sources:
        for path in paths_of(run.folder for run in find_runs([source]) if has_begun(run)):
            match shape_of(path):
                case "run":
                    # Asked first, so that a run which has just ended is never taken as stopped.
                    live = is_live(folder_of(path))
                    result = result_of(read_for_scoring(path), rules, baselines, live)
                case "events":
                    result = result_of(RunTally.fold(read_event_lines(path)), rules, baselines)
                case "scorecard":
                    result = score_scorecard(path, rules, baselines)
                case _:
                    plays.setdefault(None if path == source else source, []).append(path)
                    continue
            yield replace(result, name=str(path))
    for folder, files in plays.items():
        name = folder or (files[0] if len(files) == 1 else f"{files[0]} and {len(files) - 1} more")
        run = RunTally.fold(read_plays(files, baselines, games_dir, frames=False))
        yield replace(result_of(run, rules, baselines), name=str(name))


def read_trial(
    member: Member, rules: Rules, baselines: Baselines, split: bool = False
) -> RunResult:
    """An experiment's run that has not begun, or cannot be opened, has a result with no rows.

    To `split` a run's actions, every frame is read.
    """
    try:
        found = [*read_results([member.folder], rules, baselines)] if has_begun(member) else []
    except (DamagedLog, BadInput) as error:
        if member.experiment is None:
            raise
        found = [RunResult(damage=str(error))]
    result = found[0] if len(found) == 1 else RunResult([a for r in found for a in r.attempts])
    if split and result.attempts and (member.folder / LOG_NAME).exists():
        result = replace(result, splits=_splits(member.folder))
    # A comparison may be shared, so it names no folder of this machine.
    damage = result.damage and result.damage.replace(str(member.folder / LOG_NAME), LOG_NAME)
    return placed(replace(result, damage=damage), member)


def _splits(run: Path) -> dict[str, dict[StepClass, int]]:
    # `score` has no use for the perception that this imports.
    from scoring.split import RunSplitter

    splitter = RunSplitter()
    # The result says where a log is damaged.
    with Log(run) as log, suppress(DamagedLog):
        for record in log.read(kinds=RunSplitter.KINDS):
            splitter.apply(record)
    return {stream: split.total for stream, split in splitter.splits().items()}


def placed(result: RunResult, member: Member) -> RunResult:
    """Outside an experiment's folder, a run has the arm and trial that its log names, if any."""
    if member.experiment or not result.arm:
        result = replace(result, arm=member.arm, trial=member.trial)
    return replace(result, name=member.name, planned=member.games)
