"""Reads a run in order to resume or fork it, one episode at a time."""

from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from arc_common.errors import BadInput, explain
from configs.loading import amend
from configs.schema import Config
from events import types as e
from events.folds.base import Fold
from events.folds.lifecycle import Lifecycle
from events.log import Log
from events.run import Run, fold_run
from events.values import GameInfo


class StoredRun:
    """`run` is the fold of the run's own stream, and so has no episodes."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self.run = fold_run(log.read(stream=e.RUN_STREAM))
        self.config = config_of(self.run)
        streams = [stream for stream in log.latest_events() if stream != e.RUN_STREAM]
        self.episodes = {stream: self.fold(Lifecycle, stream) for stream in streams}

    @property
    def games(self) -> list[GameInfo]:
        """The games that the run began with, and then those that were added while it was live."""
        games = [*self.run.games, *(episode.game for episode in self.episodes.values())]
        return list({game.game_id: game for game in games}.values())

    def assignments(
        self, config: Config, games: Iterable[GameInfo], players: Mapping[str, str]
    ) -> list[tuple[str, str]]:
        """Pair games with players: those of `games` that have no episode, then each stream's."""
        begun = {episode.game.game_id for episode in self.episodes.values()}
        waiting = [game.game_id for game in games if game.game_id not in begun]
        return [
            *((game_id, config.model_for(game_id)) for game_id in waiting),
            *((self.episodes[stream].game.game_id, name) for stream, name in players.items()),
        ]

    def fold[Folded: Fold](self, kind: type[Folded], stream: str) -> Folded:
        return kind.of(stream, self._log.read(stream=stream))

    def records_up_to(self, stream: str, step: int) -> list[e.Record]:
        """Return an episode's records through a step's verdict, or its frame if it has none."""
        records = list(self._log.read(stream=stream))
        marks = (e.FrameObserved, e.FrameLost, e.StepJudged)
        ends = {r.event.step: r.version for r in records if isinstance(r.event, marks)}
        if step not in ends:
            raise BadInput(f"{stream} has no step {step}: it has 0 to {max(ends, default=0)}")
        return records[: ends[step]]


def config_of(run: Run) -> Config:
    """The stored config is whole, so a None in it is a setting and not a gap."""
    try:
        # An imported run stores only the names of its files.
        config = Config.model_validate({} if "imported" in run.config else run.config)
    except ValidationError as error:
        raise BadInput(f"the run's config: {explain(error)}") from None
    # Leave to run unconfined is given for one command, and is never inherited.
    return amend(config, {"sandbox": {"unconfined": False}})
