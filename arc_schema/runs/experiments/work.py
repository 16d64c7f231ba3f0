"""Holds an experiment's design against its folder, to find what is left to play."""

from dataclasses import dataclass, replace
from pathlib import Path

import structlog

from arc_agent.call_limits import Budget
from arc_common.errors import BadInput, Fault
from arc_schema.runs import preflight
from arc_schema.runs.experiments.changes import forbidden_changes, raised_limits
from arc_schema.runs.experiments.design import Design
from arc_schema.runs.experiments.folder import (
    Manifest,
    Member,
    is_experiment,
    members,
    read_manifest,
    run_folder,
)
from arc_schema.runs.fallback import is_due
from arc_schema.runs.preflight import Selection
from arc_schema.runs.stored_run import config_of
from configs.schema import Config
from events.episode import Episode
from events.log import LOG_NAME
from events.run import Run
from scoring.reading import read_for_scoring


@dataclass(frozen=True)
class RunWork:
    """One trial of one arm. `stored` is empty if it has not begun.

    `waiting` are the games with no episode, and `going_on` the episodes that are not finished.
    `falling_back` are the games that are due a second attempt.
    """

    member: Member
    config: Config
    stored: Run
    waiting: tuple[str, ...] = ()
    going_on: tuple[Episode, ...] = ()
    falling_back: tuple[str, ...] = ()
    out_of_money: bool = False

    @property
    def players(self) -> list[str]:
        """Who plays each episode that is left."""
        fallback = [self.config.fallback.model] if self.config.fallback else []
        return [
            *map(self.config.model_for, self.waiting),
            *(episode.model for episode in self.going_on),
            *fallback * len(self.falling_back),
        ]

    @property
    def streams(self) -> list[str]:
        """The episodes that can go on now."""
        return [
            episode.stream
            for episode in self.going_on
            if not (self.out_of_money and episode.ending and episode.ending.cause == "max_cost")
        ]

    @property
    def playable(self) -> bool:
        open_card = self.stored.card and not self.stored.closing and not self.stored.damage
        falls_back = self.falling_back and not self.out_of_money
        return bool(self.waiting or self.streams or falls_back or open_card)


@dataclass(frozen=True)
class Work:
    """`spent` includes runs that are in the folder and no longer in the design."""

    manifest: Manifest
    arms: dict[str, Selection]
    runs: list[RunWork]
    budgets: list[Budget]
    spent: float


def find_work(design: Design, folder: Path) -> Work:
    """Raise BadInput if the design contradicts what has been played. Nothing is written."""
    if (folder / LOG_NAME).exists():
        raise BadInput(f"{folder} holds a run, so choose another folder for the experiment")
    arms = {name: _selection(name, config) for name, config in design.arms.items()}
    games = {name: [game.game_id for game in arm.games] for name, arm in arms.items()}
    planned = [
        Member(run_folder(folder, arm, trial), arm, trial, folder, tuple(games[arm]))
        for trial in range(1, design.trials + 1)
        for arm in arms
    ]
    earlier = members(folder) if is_experiment(folder) else []
    everyone = {member.folder: member for member in (*earlier, *planned)}
    stored = {run: _read(run) for run in everyone}
    if earlier:
        _check_games(folder, games, {everyone[run].arm for run in stored if stored[run].games})
    budgets = [Budget.of(everyone, design.limits)] + [
        Budget.of((run for run in everyone if everyone[run].arm == name), arm.config.limits)
        for name, arm in arms.items()
    ]
    broke = {run for budget in budgets if _is_spent(budget, stored) for run in budget.runs}
    runs = [_left_of(member, arms[member.arm].config, stored[member.folder]) for member in planned]
    return Work(
        Manifest(trials=design.trials, arms=games),
        arms,
        [replace(run, out_of_money=run.member.folder in broke) for run in runs],
        budgets,
        sum(run.cost for run in stored.values()),
    )


def _selection(arm: str, config: Config) -> Selection:
    try:
        return preflight.select_games(config)
    except BadInput as error:
        raise BadInput(f"the arm {arm}: {error}") from None


def _read(folder: Path) -> Run:
    """A kill can leave a log that is empty. That run has not begun."""
    if not (log := folder / LOG_NAME).exists() or not log.stat().st_size:
        return Run()
    try:
        return read_for_scoring(folder)
    except (BadInput, Fault) as error:
        return Run(damage=str(error))


def _is_spent(budget: Budget, stored: dict[Path, Run]) -> bool:
    cost = sum(stored[run].cost for run in budget.runs)
    return budget.max_cost is not None and cost >= budget.max_cost


def _check_games(folder: Path, games: dict[str, list[str]], begun: set[str]) -> None:
    for arm, before in read_manifest(folder).arms.items():
        if arm in begun and (dropped := [g for g in before if g not in games.get(arm, before)]):
            raise BadInput(
                f"the arm {arm} has begun with {', '.join(dropped)}, and games can only be added "
                "to an arm. Name those again, or choose another folder"
            )


def _left_of(member: Member, arm: Config, stored: Run) -> RunWork:
    config = arm.model_copy(update={"seed": arm.seed + member.trial - 1})
    if stored.damage:
        warn_of_damage(member, stored.damage)
        return RunWork(member, config, stored)
    if not stored.games:
        return RunWork(member, config, stored, waiting=member.games)
    before = config_of(stored)
    if changed := forbidden_changes(before, config):
        raise BadInput(
            f"{member.folder} was played with other settings: {', '.join(changed)}. Put them back, "
            "give the arm a new name, or remove its runs to play them anew"
        )
    if stored.closing:
        # Nothing more can be played on a scorecard that is closed.
        return RunWork(member, config, stored)
    causes = ("stopped", "max_cost", *raised_limits(before, config))
    begun = (episode.game.game_id for episode in stored.episodes.values())
    attempts = {game_id: stored.attempts(game_id) for game_id in (*member.games, *begun)}
    going_on = [
        episode
        for tried in attempts.values()
        for episode in tried
        if not (ending := episode.ending)
        or (episode is tried[-1] and (ending.reason == "fault" or ending.cause in causes))
    ]
    streams = {episode.stream for episode in going_on}
    return RunWork(
        member,
        config,
        stored,
        waiting=tuple(game_id for game_id, tried in attempts.items() if not tried),
        going_on=tuple(going_on),
        falling_back=tuple(
            game_id
            for game_id, tried in attempts.items()
            if len(tried) == 1 and tried[0].stream not in streams and is_due(config, tried[0])
        ),
    )


def warn_of_damage(member: Member, damage: str) -> None:
    structlog.get_logger().warning(
        f"{damage}. That run is left as it is; remove {member.folder} to play it anew"
    )
