"""A whole run as a pure fold of its log."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from arc_common.errors import BadInput
from events import types as e
from events.episode import Episode
from events.folds.lifecycle import Lifecycle
from events.log import DamagedLog, Log
from events.service_card import ServiceCard
from events.values import GameInfo
from events.worlds import split_seed

# The ARC service writes a version as a hash, and the toolkit's examples as v1.
_VERSION = re.compile(r"-([0-9a-f]{8,}|v\d+(\.\d+)*)$")
_MOST_LISTED = 30


@dataclass
class Run:
    version: int = 0
    position: int = 0
    config: dict[str, Any] = field(default_factory=dict)
    games: tuple[GameInfo, ...] = ()
    packages: dict[str, str] = field(default_factory=dict)
    arm: str | None = None
    trial: int | None = None
    episodes: dict[str, Episode] = field(default_factory=dict)
    card: e.CardOpened | None = None
    closing: e.CardClosed | None = None
    damage: str | None = None

    @property
    def cost(self) -> float:
        return sum(episode.cost for episode in self.episodes.values())

    def apply(self, record: e.Record) -> None:
        self.position = max(self.position, record.position)
        if record.stream != e.RUN_STREAM:
            if record.stream not in self.episodes:
                self.episodes[record.stream] = Episode(record.stream)
            self.episodes[record.stream].apply(record)
            return
        self.version = record.version
        match event := record.event:
            case e.RunStarted():
                self.config, self.games, self.packages = event.config, event.games, event.packages
                self.arm, self.trial = event.arm, event.trial
            case e.RunResumed():
                self.config, self.packages = event.config, event.packages
            case e.CardOpened():
                self.card = event
            case e.CardClosed():
                self.closing = event
                if card := ServiceCard.read(event.scorecard):
                    self._learn_baselines(card)

    def _learn_baselines(self, card: ServiceCard) -> None:
        """A service may name its baselines nowhere but on the scorecard."""

        def completed(game: GameInfo) -> GameInfo:
            baselines = game.baselines or card.baselines(game.game_id)
            return game.model_copy(update={"baselines": baselines})

        self.games = tuple(map(completed, self.games))
        for episode in self.episodes.values():
            episode.game = completed(episode.game)

    def attempts(self, game_id: str) -> list[Episode]:
        found = [episode for episode in self.episodes.values() if episode.game.game_id == game_id]
        return sorted(found, key=lambda episode: episode.attempt)

    def find(self, name: str) -> Episode:
        return find_episode(name, self.episodes)


def find_episode[Found: Lifecycle](name: str, episodes: Mapping[str, Found]) -> Found:
    """Find `ID[@attempt]`, where ID is a game's id or its prefix. The default is the latest."""
    prefix, _, attempt = name.partition("@")
    game_id = match_game(prefix, {episode.game.game_id for episode in episodes.values()})
    attempts = sorted(
        episode.attempt for episode in episodes.values() if episode.game.game_id == game_id
    )
    if (stream := f"{game_id}@{attempt or attempts[-1]}") not in episodes:
        known = ", ".join(map(str, attempts))
        raise BadInput(f"{game_id} has no attempt {attempt!r}; it has {known}")
    return episodes[stream]


def without_version(game_id: str) -> str:
    """`ls20-9607627b` and `push-v1` have a version. `my-maze` is a name, hyphen and all."""
    return _VERSION.sub("", game_id)


def begins_with(game_id: str, prefix: str) -> bool:
    """People write LS20 for ls20, as the site does, and maze.seed2 for maze-v1.seed2."""
    start, seed = split_seed(prefix)
    fits = seed is None or seed == split_seed(game_id)[1]
    return fits and game_id.casefold().startswith(start.casefold())


def match_game(prefix: str, game_ids: Collection[str]) -> str:
    """Return the one id that is `prefix`, or begins with it."""
    if prefix in game_ids:
        return prefix
    matches = sorted(game_id for game_id in game_ids if prefix and begins_with(game_id, prefix))
    matches = (
        [game_id for game_id in matches if len(game_id) == len(prefix)]
        or [game_id for game_id in matches if split_seed(game_id)[0] == prefix]
        or [game_id for game_id in matches if game_id.startswith(prefix)]
        or matches
    )
    if not matches:
        nearest = _nearest(prefix, game_ids)
        hint = f" (did you mean {nearest!r}?)" if nearest else ""
        raise BadInput(f"unknown game {prefix!r}{hint}; there are: {_listed(game_ids)}")
    if len(matches) > 1:
        raise BadInput(f"game {prefix!r} is ambiguous: {_listed(matches)}")
    return matches[0]


def _listed(game_ids: Collection[str]) -> str:
    more = len(game_ids) - _MOST_LISTED
    return ", ".join(sorted(game_ids)[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)


def _nearest(typed: str, game_ids: Collection[str]) -> str | None:
    """Names are compared without their versions, so another version of the game is nearest."""
    names = {game_id.rsplit("-", 1)[0].casefold(): game_id for game_id in game_ids}
    close = get_close_matches(typed.rsplit("-", 1)[0].casefold(), names, n=1)
    return names[close[0]] if close else None


def fold_run(records: Iterable[e.Record]) -> Run:
    run = Run()
    for record in records:
        run.apply(record)
    return run


def read_run(path: Path | str, kinds: Collection[str] | None = None) -> Run:
    """Fold a run's log. A damaged one gives its intact part, and says so in `damage`."""
    run = Run()
    with Log(Path(path)) as log:
        try:
            for record in log.read(kinds=kinds):
                run.apply(record)
        except DamagedLog as error:
            run.damage = str(error)
    return run
