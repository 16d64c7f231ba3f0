"""Holds an experiment against its folder, to find its runs and what each has left to play."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import structlog

from arc_agent.call_limits import Budget
from arc_common.errors import BadInput
from arc_schema.runs import preflight
from arc_schema.runs.changed_games import refuse_changed_games
from arc_schema.runs.experiments.changes import refuse_changes
from arc_schema.runs.experiments.definition import Experiment
from arc_schema.runs.experiments.folder import (
    Manifest,
    Member,
    experiment_of,
    is_experiment,
    members,
    read_manifest,
    run_folder,
)
from arc_schema.runs.preflight import Selection
from arc_schema.runs.stored_run import StoredRun, run_if_any
from arc_schema.runs.work_left import WorkLeft, is_raised, work_left
from configs.schema import Config, Limits
from events.log import LOG_NAME


@dataclass(frozen=True)
class ScheduledRun:
    """One trial of one arm."""

    member: Member
    stored: StoredRun
    work: WorkLeft


@dataclass(frozen=True)
class Schedule:
    """`spent` includes runs that are in the folder and no longer in the experiment's file."""

    manifest: Manifest
    arms: dict[str, Selection]
    runs: list[ScheduledRun]
    budgets: list[Budget]
    spent: float


def schedule_of(experiment: Experiment, folder: Path) -> Schedule:
    """Raise BadInput if the experiment contradicts what has been played. Nothing is written."""
    if (folder / LOG_NAME).exists():
        raise BadInput(f"{folder} holds a run, so choose another folder for the experiment")
    arms = {name: _selection(name, config) for name, config in experiment.arms.items()}
    games = {name: [game.game_id for game in arm.games] for name, arm in arms.items()}
    planned = [
        Member(run_folder(folder, arm, trial), arm, trial, folder, tuple(games[arm]))
        for trial in range(1, experiment.trials + 1)
        for arm in arms
    ]
    earlier = members(folder) if is_experiment(folder) else []
    everyone = {member.folder: member for member in (*earlier, *planned)}
    stored = {run: run_if_any(run) for run in everyone}
    if earlier:
        _check_games(folder, games, {everyone[run].arm for run in stored if stored[run].games})
    limits = {name: arm.config.limits for name, arm in arms.items()}
    budgets = _budgets(everyone.values(), experiment.limits, limits)
    spent = {run: stored[run].cost for run in stored}
    return Schedule(
        Manifest(
            trials=experiment.trials,
            arms=games,
            max_cost=experiment.limits.max_cost,
            file=experiment.file,
            flags=[*experiment.flags],
        ),
        arms,
        [_scheduled(one, arms[one.arm], stored[one.folder], budgets, spent) for one in planned],
        budgets,
        sum(spent.values()),
    )


def budgets_of(stored: StoredRun, limits: Limits) -> list[Budget]:
    """A run that is resumed by itself still shares its experiment's money, and its arm's."""
    experiment = experiment_of(stored.folder)
    runs = members(experiment) if experiment else []
    if not experiment or stored.folder not in (run.folder for run in runs):
        return [Budget.of([stored.folder], limits)]
    shared = limits.model_copy(update={"max_cost": read_manifest(experiment).max_cost})
    # A higher limit that the user gives now holds for the whole, as it does with `experiment`.
    if all(is_raised("max_cost", before, limits) for before in (stored.config.limits, shared)):
        shared = limits
    return _budgets(runs, shared, {stored.folder.parent.name: limits})


def _budgets(runs: Iterable[Member], shared: Limits, arms: Mapping[str, Limits]) -> list[Budget]:
    arm_of = {run.folder: run.arm for run in runs}
    return [Budget.of(arm_of, shared)] + [
        Budget.of((run for run in arm_of if arm_of[run] == name), limits)
        for name, limits in arms.items()
    ]


def _selection(arm: str, config: Config) -> Selection:
    try:
        return preflight.select_games(config)
    except BadInput as error:
        raise BadInput(f"the arm {arm}: {error}") from None


def _check_games(folder: Path, games: dict[str, list[str]], begun: set[str]) -> None:
    for arm, before in read_manifest(folder).arms.items():
        if arm in begun and (dropped := [g for g in before if g not in games.get(arm, before)]):
            raise BadInput(
                f"the arm {arm} has begun with {', '.join(dropped)}, and games can only be added "
                "to an arm. Name those again, or choose another folder"
            )


def _scheduled(
    member: Member,
    arm: Selection,
    stored: StoredRun,
    budgets: list[Budget],
    spent: Mapping[Path, float],
) -> ScheduledRun:
    config = arm.config.model_copy(update={"seed": arm.config.seed + member.trial - 1})
    if stored.damage:
        structlog.get_logger().warning(
            f"{stored.damage}. That run is left as it is; remove {member.folder} to play it anew"
        )
    elif stored.games:
        refuse_changes(stored, config)
        refuse_changed_games(stored.games, arm.sources)
    # Nothing more can be played on a scorecard that is closed.
    if stored.damage or stored.run.closing:
        return ScheduledRun(member, stored, WorkLeft(config))
    return ScheduledRun(member, stored, work_left(stored, config, member.games, budgets, spent))
