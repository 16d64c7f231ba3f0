"""Prepares a run to start, to resume or to fork. These differ only in their opening events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from importlib.metadata import version
from pathlib import Path
from typing import Any

from arc_agent.limits import acting_limit
from arc_common.errors import BadInput
from arc_schema.runs import preflight
from arc_schema.runs.preflight import Setup
from arc_schema.runs.stored_run import StoredRun
from configs.loading import amend
from configs.schema import Config
from events import types as e
from events.file_copies import write_copies
from events.folds.lifecycle import Lifecycle
from events.folds.theory import Theory
from events.folds.timeline import Timeline
from events.log import Log
from events.run import find_episode
from events.values import GameInfo

_PACKAGES = ("arc-schema", "arc-agi", "arcengine", "ray", "anthropic", "openai", "numpy")
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Opening:
    """A run that is checked and ready to play.

    `known` holds the streams that are in the log already, and `events` are added to each stream.
    A fork's stream begins with the `inherited` records.
    """

    setup: Setup
    events: Mapping[str, Sequence[e.Event]]
    known: Mapping[str, Lifecycle] = field(default_factory=dict)
    inherited: Sequence[e.Record] = ()


def starting(setup: Setup) -> Opening:
    return Opening(setup, {e.RUN_STREAM: [_run_started(setup)]})


def resuming(folder: Path, amendments: Sequence[Settings], model: str | None) -> Opening | None:
    """None means that nothing is left to play. The caller must hold the run's lock."""
    with Log(folder) as log:
        log.verify()
        stored = StoredRun(log)
        if not stored.run.games or any(ep.policy.imported for ep in stored.episodes.values()):
            raise BadInput(f"{folder}: this run was imported, or never began: it cannot be resumed")
        config = _amended(stored.config, amendments, model)
        if config.mode != stored.config.mode:
            raise BadInput(f"the run is in {stored.config.mode} mode, and that cannot change")
        players = _unfinished(stored, config, swap_all=model is not None)
        _restore_copies(folder, stored)
    if stored.run.closing and players:
        raise BadInput(f"{folder}: the run's scorecard is closed, so its games cannot go on")
    assigned = stored.assignments(config, stored.games, players)
    if stored.run.closing or not (assigned or config.fallback or config.remote):
        return None
    return _going_on(
        stored, preflight.continued_run(config, folder, stored.games, assigned), players
    )


def extending(
    folder: Path, config: Config, games: Sequence[GameInfo], streams: Sequence[str]
) -> Opening:
    """Go on with just these streams, and begin those of `games` that the run does not have yet."""
    with Log(folder) as log:
        log.verify()
        stored = StoredRun(log)
        _restore_copies(folder, stored)
    games = list({game.game_id: game for game in (*stored.games, *games)}.values())
    players = {stream: stored.episodes[stream].model for stream in streams}
    assigned = stored.assignments(config, games, players)
    return _going_on(stored, preflight.continued_run(config, folder, games, assigned), players)


def _restore_copies(folder: Path, stored: StoredRun) -> None:
    for stream in stored.episodes:
        write_copies(folder, stored.fold(Theory, stream))


def _going_on(stored: StoredRun, setup: Setup, players: Mapping[str, str]) -> Opening:
    resumed = e.RunResumed(config=setup.config.model_dump(mode="json"), packages=_versions())
    events: dict[str, list[e.Event]] = {e.RUN_STREAM: [resumed]}
    for stream, name in players.items():
        events[stream] = [e.EpisodeResumed(policy=setup.players[name].policy(setup.config))]
        if name != stored.episodes[stream].model:
            events[stream].append(e.ModelSwapped(model=name, reason="resume"))
    return Opening(setup, events, known=stored.episodes)


def forking(
    parent: Path,
    game: str,
    step: int,
    folder: Path,
    amendments: Sequence[Settings],
    model: str | None,
) -> Opening:
    """Unless `model` or an amendment names a player, the one that played at that step goes on."""
    with Log(parent) as log:
        stored = StoredRun(log)
        episode = find_episode(game, stored.episodes)
        if stored.config.remote:
            raise BadInput(
                "only a local game can be forked, and this one was played on the service"
            )
        inherited = stored.records_up_to(episode.stream, step)
    moment, game_id = Lifecycle.of(episode.stream, inherited), episode.game.game_id
    alone: Settings = {
        "model": Config().model if moment.policy.imported else moment.model,
        "game_models": {},
        "fallback": None,
    }
    config = _amended(stored.config.model_copy(update=alone), amendments, model)
    name = config.model_for(game_id)
    config = config.model_copy(update={"games": (game_id,), "model": name, "game_models": {}})
    setup = preflight.continued_run(config, folder, [episode.game], [(game_id, name)])
    forked = e.EpisodeForked(
        parent_run=str(parent.absolute()),
        parent_stream=episode.stream,
        step=step,
        model=name,
        policy=setup.players[name].policy(config),
    )
    events: dict[str, list[e.Event]] = {
        e.RUN_STREAM: [_run_started(setup)],
        episode.stream: [forked],
    }
    return Opening(setup, events, inherited=inherited)


def _unfinished(stored: StoredRun, config: Config, swap_all: bool) -> dict[str, str]:
    """Return the player for each episode that can go on, by its stream."""
    players, before = {}, stored.config
    for stream, episode in stored.episodes.items():
        game_id = episode.game.game_id
        # A config that names the same player as before must not undo an escalation or a fallback.
        swap = swap_all or config.model_for(game_id) != before.model_for(game_id)
        successor = stored.episodes.get(e.stream_name(game_id, episode.attempt + 1))
        if (episode.ending and episode.ending.reason == "won") or (successor and successor.retry):
            continue
        if episode.ending and episode.ending.reason == "limit":
            if successor or not (swap or config.limits != before.limits):
                continue
            if acting_limit(stored.fold(Timeline, stream), config.limits):
                continue
        players[stream] = config.model_for(game_id) if swap else episode.model
    return players


def _run_started(setup: Setup) -> e.RunStarted:
    config = setup.config.model_dump(mode="json")
    return e.RunStarted(config=config, packages=_versions(), games=tuple(setup.games))


def _versions() -> dict[str, str]:
    return {name: version(name) for name in _PACKAGES}


def _amended(before: Config, amendments: Sequence[Settings], model: str | None) -> Config:
    config = reduce(amend, amendments, before)
    if model:
        config = config.model_copy(update={"model": model, "game_models": {}})
    return preflight.with_absolute_paths(config)
