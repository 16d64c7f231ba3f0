"""Starts, resumes and forks runs. They differ only in the events that they begin with."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from importlib.metadata import version
from pathlib import Path
from typing import Any

from actors.on_ray import on_ray
from actors.pools import Hosting
from arc_agent.limits import acting_limit
from arc_agent.progress import Progress
from arc_common.errors import BadInput
from arc_schema.driver import preflight
from arc_schema.driver.coordinator import Coordinator, Opening
from arc_schema.driver.preflight import Setup
from arc_schema.driver.stored_run import StoredRun
from arc_schema.driver.supervision import ShowProgress
from arc_schema.driver.tool_server import listening
from arc_schema.run_lock import locked
from configs.loading import amend
from configs.schema import Config
from events import types as e
from events.file_copies import write_copies
from events.folds.lifecycle import Lifecycle
from events.folds.theory import Theory
from events.folds.timeline import Timeline
from events.log import LOG_NAME, Log
from events.run import find_episode
from events.writer_lock import wait_for_writer

_PACKAGES = ("arc-schema", "arc-agi", "arcengine", "ray", "anthropic", "openai", "numpy")
Settings = Mapping[str, Any]


def show_nothing(progress: Progress) -> None:
    pass


def start(
    config: Config, folder: Path, show: ShowProgress = show_nothing, hosting: Hosting = on_ray
) -> None:
    folder = _vacant(folder)
    setup = preflight.new_run(config, folder)
    with _new_folder(folder):
        _drive(setup, Opening({e.RUN_STREAM: [_run_started(setup)]}), show, hosting)


def resume(
    folder: Path,
    amendments: Sequence[Settings] = (),
    model: str | None = None,
    show: ShowProgress = show_nothing,
    hosting: Hosting = on_ray,
) -> None:
    """Amendments change the run's config, in order. `model` takes over each unfinished game."""
    with Log(folder) as log:
        folder = log.path.parent.absolute()
    with locked(folder):
        wait_for_writer(folder)
        with Log(folder) as log:
            log.verify()
            stored = StoredRun(log)
            if not stored.run.games or any(ep.policy.imported for ep in stored.episodes.values()):
                raise BadInput(
                    f"{folder}: this run was imported, or never began: it cannot be resumed"
                )
            config = _amended(stored.config, amendments, model)
            if config.mode != stored.config.mode:
                raise BadInput(f"the run is in {stored.config.mode} mode, and that cannot change")
            players = _unfinished(stored, config, swap_all=model is not None)
            for stream in stored.episodes:
                write_copies(folder, stored.fold(Theory, stream))
        if stored.run.closing and players:
            raise BadInput(f"{folder}: the run's scorecard is closed, so its games cannot go on")
        begun = {episode.game.game_id for episode in stored.episodes.values()}
        waiting = [game.game_id for game in stored.run.games if game.game_id not in begun]
        assigned = [(game_id, config.model_for(game_id)) for game_id in waiting]
        assigned += [
            (stored.episodes[stream].game.game_id, name) for stream, name in players.items()
        ]
        if stored.run.closing or not (assigned or config.fallback or config.remote):
            return
        setup = preflight.continued_run(config, folder, stored.run.games, assigned)
        resumed = e.RunResumed(config=setup.config.model_dump(mode="json"), packages=_versions())
        events: dict[str, list[e.Event]] = {e.RUN_STREAM: [resumed]}
        for stream, name in players.items():
            events[stream] = [e.EpisodeResumed(policy=setup.players[name].policy(config))]
            if name != stored.episodes[stream].model:
                events[stream].append(e.ModelSwapped(model=name, reason="resume"))
        _drive(setup, Opening(events, known=stored.episodes), show, hosting)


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
    """Unless `model` or an amendment names a player, the one that played at that step goes on."""
    folder = _vacant(folder)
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
    with _new_folder(folder):
        _drive(setup, Opening(events, inherited=inherited), show, hosting)


def _drive(setup: Setup, opening: Opening, show: ShowProgress, hosting: Hosting) -> None:
    # The socket comes first, so that an external player can call while Ray is still starting.
    with (
        listening(setup.folder) as listener,
        hosting(setup.config, setup.folder, len(setup.games)) as pools,
    ):
        asyncio.run(Coordinator(setup, pools, show).play(opening, listener))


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


def _unfinished(stored: StoredRun, config: Config, swap_all: bool) -> dict[str, str]:
    """Return the player for each episode that can go on, by its stream."""
    players, before = {}, stored.config
    for stream, episode in stored.episodes.items():
        game_id = episode.game.game_id
        # A config that names the same player as before must not undo an escalation or a fallback.
        swap = swap_all or config.model_for(game_id) != before.model_for(game_id)
        if episode.ending and episode.ending.reason == "won":
            continue
        if episode.ending and episode.ending.reason == "limit":
            superseded = e.stream_name(game_id, episode.attempt + 1) in stored.episodes
            if superseded or not (swap or config.limits != before.limits):
                continue
            if acting_limit(stored.fold(Timeline, stream), config.limits):
                continue
        players[stream] = config.model_for(game_id) if swap else episode.model
    return players


def _vacant(folder: Path) -> Path:
    if (folder / LOG_NAME).exists():
        raise BadInput(f"{folder} already holds a run: resume it, or choose another folder")
    return folder.absolute()


@contextmanager
def _new_folder(folder: Path) -> Iterator[None]:
    existed = folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder}: cannot make the run's folder: {error.strerror}") from None
    with locked(folder):
        _vacant(folder)
        try:
            yield
        finally:
            if not existed:
                # The folder is removed only if it is empty, as when Ray never started.
                with suppress(OSError):
                    folder.rmdir()
