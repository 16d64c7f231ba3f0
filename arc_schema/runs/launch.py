"""Holds the folders of the runs that are to be played, opens each run, and has them all driven."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from actors.on_ray import on_ray
from actors.pools import Hosting
from arc_agent.call_limits import Budget
from arc_agent.progress import Progress
from arc_common.errors import BadInput
from arc_schema.runs import openings, preflight
from arc_schema.runs.driving import DrivenRun, drive
from arc_schema.runs.experiments.definition import Experiment
from arc_schema.runs.experiments.folder import is_experiment, members, write_manifest
from arc_schema.runs.experiments.schedule import Schedule, ScheduledRun, budgets_of, schedule_of
from arc_schema.runs.folders import held_folder, vacant
from arc_schema.runs.openings import Opening, Settings
from arc_schema.runs.preflight import Setup
from arc_schema.runs.stored_run import StoredRun, intact_run, run_if_any
from arc_schema.runs.supervision import ShowProgress
from arc_schema.runs.work_left import work_left
from configs.schema import Config
from events.file_copies import restore_copies
from events.log import Log


def show_nothing(progress: Progress) -> None:
    pass


def start(
    config: Config, folder: Path, show: ShowProgress = show_nothing, hosting: Hosting = on_ray
) -> None:
    began = time.time()
    _drive_new(openings.starting(preflight.new_run(config, vacant(folder))), began, show, hosting)


def fork(
    parent: Path,
    game: str,
    step: int,
    folder: Path,
    amendments: Sequence[Settings] = (),
    model: str | None = None,
    show: ShowProgress = show_nothing,
    hosting: Hosting = on_ray,
) -> None:
    began = time.time()
    opening = openings.forking(parent, game, step, vacant(folder), amendments, model)
    _drive_new(opening, began, show, hosting)


def resume(
    folder: Path,
    amendments: Sequence[Settings] = (),
    model: str | None = None,
    show: ShowProgress = show_nothing,
    hosting: Hosting = on_ray,
) -> None:
    """Amendments change the run's config, in order. `model` takes over each unfinished game."""
    began = time.time()
    if is_experiment(folder):
        raise BadInput(f"{folder} is an experiment: give its `arc-schema experiment` command again")
    with Log(folder) as log:
        folder = log.path.parent.resolve()
    with held_folder(folder):
        stored = intact_run(folder)
        if not stored.run.games or any(ep.policy.imported for ep in stored.episodes.values()):
            raise BadInput(f"{folder}: this run was imported, or never began: it cannot be resumed")
        config = openings.amended(stored.config, amendments, model)
        if config.mode != stored.config.mode:
            raise BadInput(f"the run is in {stored.config.mode} mode, and that cannot change")
        budgets = budgets_of(stored, config.limits)
        others = {run for budget in budgets for run in budget.runs} - {folder}
        spent = {folder: stored.cost} | {run: run_if_any(run).cost for run in others}
        work = work_left(stored, config, (), budgets, spent, hand_over=model is not None)
        _restore_copies(stored)
        if stored.run.closing and work.going_on:
            raise BadInput(f"{folder}: the run's scorecard is closed, so its games cannot go on")
        if work.needs_driver and not stored.run.closing:
            drive([DrivenRun(openings.resuming(stored, work), show)], budgets, hosting, began)


def experiment(
    given: Experiment, folder: Path, show: ShowProgress = show_nothing, hosting: Hosting = on_ray
) -> None:
    """Play what is left of an experiment, with all of its runs side by side."""
    folder, began = folder.absolute(), time.time()
    with held_folder(folder), ExitStack() as stack:

        def hold(run: Path) -> ExitStack:
            holder = stack.enter_context(ExitStack())
            holder.enter_context(held_folder(run))
            return holder

        earlier = members(folder) if is_experiment(folder) else []
        held = {member.folder: hold(member.folder) for member in earlier if member.folder.is_dir()}
        schedule = schedule_of(given, folder)
        ready = list(_openings(schedule))
        write_manifest(folder, schedule.manifest)
        driven = [
            DrivenRun(
                opening,
                partial(_show_named, show, run.member.name),
                held.pop(path) if (path := run.member.folder) in held else hold(path),
            )
            for run, opening in ready
        ]
        # A run is held only while it has work, so that it does not pass for live when it is over.
        for holder in held.values():
            holder.close()
        if driven:
            drive(driven, schedule.budgets, hosting, began)


def _drive_new(opening: Opening, began: float, show: ShowProgress, hosting: Hosting) -> None:
    folder = opening.setup.folder
    with held_folder(folder):
        budget = Budget.of([vacant(folder)], opening.setup.config.limits)
        drive([DrivenRun(opening, show)], [budget], hosting, began)


def _openings(schedule: Schedule) -> Iterator[tuple[ScheduledRun, Opening]]:
    """Check the players of each run that has work. An arm's new runs need only one check."""
    checked: dict[str, Setup] = {}
    for run in (run for run in schedule.runs if run.work.needs_driver):
        folder, arm, trial = run.member.folder, run.member.arm, run.member.trial
        if run.stored.games:
            _restore_copies(run.stored)
            yield run, openings.resuming(run.stored, run.work, schedule.arms[arm].games)
            continue
        setup = checked[arm] = checked.get(arm) or preflight.checked(schedule.arms[arm], folder)
        config = setup.config.model_copy(update={"seed": run.work.config.seed})
        yield run, openings.starting(replace(setup, folder=folder, config=config), arm, trial)


def _restore_copies(stored: StoredRun) -> None:
    with Log(stored.folder) as log:
        for stream in stored.episodes:
            restore_copies(log, stream)


def _show_named(show: ShowProgress, run: str, progress: Progress) -> None:
    show(progress._replace(stream=f"{run}/{progress.stream}"))
