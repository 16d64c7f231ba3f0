"""Plays what is left of an experiment, with all of its runs side by side."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from actors.on_ray import on_ray
from actors.pools import Hosting
from arc_agent.progress import Progress
from arc_schema.runs import openings, preflight
from arc_schema.runs.driving import DrivenRun, drive
from arc_schema.runs.experiments.design import Design
from arc_schema.runs.experiments.folder import is_experiment, members, write_manifest
from arc_schema.runs.experiments.work import RunWork, Work, find_work, warn_of_damage
from arc_schema.runs.launch import held_folder, show_nothing
from arc_schema.runs.openings import Opening
from arc_schema.runs.preflight import Setup
from arc_schema.runs.run_lock import locked
from arc_schema.runs.supervision import ShowProgress
from events.log import DamagedLog
from events.writer_lock import wait_for_writer


def play(
    design: Design, folder: Path, show: ShowProgress = show_nothing, hosting: Hosting = on_ray
) -> None:
    folder = folder.absolute()
    with held_folder(folder), ExitStack() as stack:
        # A run is held only while it has work, so that it does not pass for live when it is over.
        held: dict[Path, ExitStack] = {}
        for member in members(folder) if is_experiment(folder) else ():
            if member.folder.is_dir():
                held[member.folder] = stack.enter_context(ExitStack())
                held[member.folder].enter_context(locked(member.folder))
                wait_for_writer(member.folder)
        work = find_work(design, folder)
        ready = list(_openings(work))
        write_manifest(folder, work.manifest)
        driven = []
        for run, opening in ready:
            if not (holder := held.pop(run.member.folder, None)):
                holder = stack.enter_context(ExitStack())
                holder.enter_context(held_folder(run.member.folder))
            driven.append(DrivenRun(opening, partial(_show_named, show, run.member.name), holder))
        for holder in held.values():
            holder.close()
        if driven:
            drive(driven, work.budgets, hosting)


def _openings(work: Work) -> Iterator[tuple[RunWork, Opening]]:
    """Check the players of each run that has work. An arm's new runs need only one check."""
    checked: dict[str, Setup] = {}
    for run in (run for run in work.runs if run.playable):
        folder, name = run.member.folder, run.member.arm
        if run.stored.games:
            try:
                yield (
                    run,
                    openings.extending(folder, run.config, work.arms[name].games, run.streams),
                )
            except DamagedLog as error:
                warn_of_damage(run.member, str(error))
            continue
        setup = checked[name] = checked.get(name) or preflight.checked(work.arms[name], folder)
        config = setup.config.model_copy(update={"seed": run.config.seed})
        yield run, openings.starting(replace(setup, folder=folder, config=config))


def _show_named(show: ShowProgress, run: str, progress: Progress) -> None:
    show(progress._replace(stream=f"{run}/{progress.stream}"))
