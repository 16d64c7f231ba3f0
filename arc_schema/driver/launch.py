"""Starts, resumes and forks runs. They differ only in the events that they begin with."""

import asyncio
import fcntl
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from importlib.metadata import version
from pathlib import Path
from typing import Any

from actors.deliberator.casting import anchored, policy_for
from actors.deliberator.door import listening
from actors.episode.limits import acting_limit
from actors.episode.seat import Watcher
from actors.hosting.crew import Hosting
from actors.on_ray import on_ray
from actors.supervisor import Setup, Supervisor
from arc_common.errors import BadInput
from arc_schema.driver import preflight
from configs.loading import amend
from configs.schema import Config
from events import types as e
from events.episode import Episode
from events.log import LOG_NAME, Log
from events.run import Run, fold_run

_PACKAGES = ("arc-schema", "arc-agi", "arcengine", "ray", "anthropic", "openai", "numpy")
Settings = Mapping[str, Any]


def unwatched(episode: Episode, phase: str) -> None:
    pass


def start(
    config: Config, folder: Path, watch: Watcher = unwatched, hosting: Hosting = on_ray
) -> Run:
    folder = _vacant(folder)
    setup = preflight.new_run(config, folder)
    with _new_folder(folder):
        return _drive(setup, [], _announce, watch, hosting)


def resume(
    folder: Path,
    amendments: Sequence[Settings] = (),
    model: str | None = None,
    watch: Watcher = unwatched,
    hosting: Hosting = on_ray,
) -> Run:
    """Amendments change the run's config, in order. `model` takes over each unfinished game."""
    with Log(folder) as log:
        folder = log.path.parent.absolute()
    with _locked(folder):
        with Log(folder) as log:
            log.verify()
            stored = list(log.read())
        run = fold_run(stored)
        if not run.games or any(episode.policy.imported for episode in run.episodes.values()):
            raise BadInput(f"{folder}: this run was imported, or never began: it cannot be resumed")
        before = _config_of(run)
        config = reduce(amend, amendments, before)
        if model:
            config = config.model_copy(update={"model": anchored(model), "game_models": {}})
        if config.mode != before.mode:
            raise BadInput(f"the run is in {before.mode} mode, and that cannot change")
        latest = {game.game_id: run.attempts(game.game_id)[-1:] for game in run.games}
        changed = model is not None or config.limits != before.limits
        waiting = [
            ep for found in latest.values() for ep in found if _can_go_on(ep, config, changed)
        ]
        if run.closing and waiting:
            raise BadInput(f"{folder}: the run's scorecard is closed, so its games cannot go on")
        models = {game_id: config.model_for(game_id) for game_id in latest if not latest[game_id]}
        models |= {ep.game.game_id: config.model if model else ep.model for ep in waiting}
        if run.closing or not (models or config.fallback or config.remote):
            return run
        setup = preflight.continued_run(config, folder, run.games, models)

        def begin(supervisor: Supervisor) -> None:
            resumed = e.RunResumed(
                config=setup.config.model_dump(mode="json"), packages=_versions()
            )
            supervisor.journal(e.RUN_STREAM).add(resumed)
            for episode in waiting:
                player, journal = models[episode.game.game_id], supervisor.journal(episode.stream)
                journal.add(e.EpisodeResumed(policy=policy_for(config, player)))
                if player != episode.model:
                    journal.add(e.ModelSwapped(model=player, reason="resume"))

        return _drive(setup, stored, begin, watch, hosting)


def fork(
    parent: Path,
    game: str,
    step: int,
    folder: Path,
    amendments: Sequence[Settings] = (),
    model: str | None = None,
    watch: Watcher = unwatched,
    hosting: Hosting = on_ray,
) -> Run:
    """Without `model`, the one that was playing at that step goes on."""
    folder = _vacant(folder)
    with Log(parent) as log:
        records = list(log.read())
    run = fold_run(records)
    episode, config = run.find(game), _config_of(run)
    if config.remote:
        raise BadInput("only a local game can be forked, and this one was played on the service")
    if not episode.timeline or not 0 <= step <= episode.steps:
        raise BadInput(f"{episode.stream} has no step {step}: it has 0 to {episode.steps}")
    inherited = _up_to([record for record in records if record.stream == episode.stream], step)
    moment = fold_run(inherited).episodes[episode.stream]
    player = anchored(model or ("builtin" if moment.policy.imported else moment.model))
    alone: Settings = {
        "games": (episode.game.game_id,),
        "model": player,
        "game_models": {},
        "fallback": None,
    }
    config = reduce(amend, amendments, config.model_copy(update=alone))
    setup = preflight.continued_run(config, folder, [episode.game], {episode.game.game_id: player})

    def begin(supervisor: Supervisor) -> None:
        _announce(supervisor)
        journal = supervisor.journal(episode.stream)
        journal.inherit(inherited)
        journal.add(
            e.EpisodeForked(
                parent_run=str(parent.absolute()),
                parent_stream=episode.stream,
                step=step,
                model=player,
                policy=policy_for(config, player),
            )
        )

    with _new_folder(folder):
        return _drive(setup, [], begin, watch, hosting)


def _drive(
    setup: Setup,
    stored: Sequence[e.Record],
    begin: Callable[[Supervisor], None],
    watch: Watcher,
    hosting: Hosting,
) -> Run:
    # The door comes first, so that an agent can call while Ray is still starting.
    with (
        listening(setup.folder) as door,
        hosting(setup.config, setup.folder, len(setup.games)) as crew,
    ):
        supervisor = Supervisor(setup, crew, stored, watch)
        asyncio.run(supervisor.play(begin, door))
    return supervisor.run


def _announce(supervisor: Supervisor) -> None:
    config, games = supervisor.setup.config.model_dump(mode="json"), tuple(supervisor.setup.games)
    started = e.RunStarted(config=config, packages=_versions(), games=games)
    supervisor.journal(e.RUN_STREAM).add(started)


def _versions() -> dict[str, str]:
    return {name: version(name) for name in _PACKAGES}


def _config_of(run: Run) -> Config:
    """Leave to run unconfined is given for one command, and never inherited."""
    return amend(
        amend(Config(), run.config, "the run's config"), {"sandbox": {"unconfined": False}}
    )


def _can_go_on(episode: Episode, config: Config, changed: bool) -> bool:
    if episode.ending is None or episode.ending.reason in ("cancelled", "fault"):
        return True
    return episode.ending.reason == "limit" and changed and not acting_limit(episode, config.limits)


def _up_to(records: list[e.Record], step: int) -> list[e.Record]:
    """Through that step's verdict, or its frame where it has none."""
    marks = (e.FrameObserved, e.FrameLost, e.StepJudged)
    last = max(r.version for r in records if isinstance(r.event, marks) and r.event.step == step)
    return records[:last]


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
    with _locked(folder):
        _vacant(folder)
        try:
            yield
        finally:
            if not existed:
                # It goes only if it is empty, as when Ray never started.
                with suppress(OSError):
                    folder.rmdir()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The kernel frees the lock when its driver dies, however that happens."""
    if not os.access(folder, os.W_OK):
        raise BadInput(f"{folder}: the folder is not writable")
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"{folder}: this run is live: another driver is playing it") from None
        yield
    finally:
        os.close(descriptor)
