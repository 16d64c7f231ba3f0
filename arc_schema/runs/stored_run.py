"""Reads from a run's log what is needed to go on with it. Frames and conversations stay there."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from arc_common.errors import BadInput, Fault, explain
from configs.loading import amend
from configs.schema import Config
from events import types as e
from events.folds.lifecycle import LIFECYCLE_KINDS, Lifecycle, attempts_at
from events.folds.spending import SPENDING_KINDS, Spending
from events.log import LOG_NAME, Log
from events.run import Run
from events.values import GameInfo

_KINDS = {"run_started", "run_resumed", "card_opened", "card_closed"}
_KINDS |= {*LIFECYCLE_KINDS, *SPENDING_KINDS}


@dataclass
class StoredEpisode(Lifecycle, Spending):
    """`ended_under` is the config that the run had when the episode last ended."""

    ended_under: dict[str, Any] = field(default_factory=dict)


@dataclass
class StoredRun:
    """`run` is the fold of the run's own stream. A run that has not begun has no games."""

    folder: Path
    run: Run = field(default_factory=Run)
    episodes: dict[str, StoredEpisode] = field(default_factory=dict)
    damage: str | None = None

    @cached_property
    def config(self) -> Config:
        """The latest that was logged."""
        return config_of(self.run.config)

    @property
    def games(self) -> list[GameInfo]:
        """The games that the run began with, and then those that were added later."""
        games = [*self.run.games, *(episode.game for episode in self.episodes.values())]
        return list({game.game_id: game for game in games}.values())

    @property
    def cost(self) -> float:
        return sum(episode.cost for episode in self.episodes.values())

    def attempts(self, game_id: str) -> list[StoredEpisode]:
        return attempts_at(game_id, self.episodes.values())

    def records(self, stream: str) -> list[e.Record]:
        with Log(self.folder) as log:
            return list(log.read(stream=stream))

    def apply(self, record: e.Record) -> None:
        if record.stream == e.RUN_STREAM:
            self.run.apply(record)
            return
        episode = self.episodes.setdefault(record.stream, StoredEpisode(record.stream))
        episode.apply(record)
        if record.event.kind == "episode_ended":
            episode.ended_under = self.run.config


def intact_run(folder: Path) -> StoredRun:
    """Raise BadInput if the folder holds no run, and DamagedLog if its log cannot be trusted."""
    _read(stored := StoredRun(folder))
    return stored


def run_if_any(folder: Path) -> StoredRun:
    """A damaged log gives its intact part, so that what it has spent still counts."""
    stored, log = StoredRun(folder), folder / LOG_NAME
    # A kill can leave a log that is empty. That run has not begun.
    if log.exists() and log.stat().st_size:
        try:
            _read(stored)
        except (BadInput, Fault) as error:
            stored.damage = str(error)
    return stored


def _read(stored: StoredRun) -> None:
    with Log(stored.folder) as log:
        for record in log.read(kinds=_KINDS):
            stored.apply(record)
        log.verify()


def config_of(logged: dict[str, Any]) -> Config:
    """The stored config is whole, so a None in it is a setting and not a gap."""
    try:
        # An imported run stores only the names of its files.
        config = Config.model_validate({} if "imported" in logged else logged)
    except ValidationError as error:
        raise BadInput(f"the run's config: {explain(error)}") from None
    # Leave to run unconfined is given for one command, and is never inherited.
    return amend(config, {"sandbox": {"unconfined": False}})
