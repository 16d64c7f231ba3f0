"""Prepares a run to start, to resume or to fork. These differ only in their opening events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from importlib.metadata import version
from pathlib import Path
from typing import Any

from arc_common.errors import BadInput
from arc_schema.runs import preflight
from arc_schema.runs.preflight import Setup
from arc_schema.runs.stored_run import StoredRun, intact_run
from arc_schema.runs.work_left import WorkLeft
from configs.loading import amend, played_by
from configs.schema import Config
from events import types as e
from events.folds.lifecycle import Lifecycle
from events.run import find_episode
from events.values import GameInfo

_PACKAGES = ("arc-schema", "arc-agi", "arcengine", "ray", "anthropic", "openai", "numpy")
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Opening:
    """A run that is checked and ready. Unless it `plays`, it only has a scorecard to close.

    `known` holds the streams that are in the log already, and `events` are added to each stream.
    A fork's stream begins with the `inherited` records.
    """

    setup: Setup
    events: Mapping[str, Sequence[e.Event]]
    known: Mapping[str, Lifecycle] = field(default_factory=dict)
    inherited: Sequence[e.Record] = ()
    plays: bool = True


def starting(setup: Setup, arm: str | None = None, trial: int | None = None) -> Opening:
    return Opening(setup, {e.RUN_STREAM: [_run_started(setup, arm, trial)]})


def resuming(stored: StoredRun, work: WorkLeft, offered: Sequence[GameInfo] = ()) -> Opening:
    """Those of the `offered` games that the run does not have yet are added to it."""
    games = [*stored.games]
    games += [game for game in offered if game.game_id not in {g.game_id for g in games}]
    setup = preflight.continued_run(work.config, stored.folder, games, work.assigned)
    resumed = e.RunResumed(config=setup.config.model_dump(mode="json"), packages=_versions())
    events: dict[str, list[e.Event]] = {e.RUN_STREAM: [resumed]}
    for episode in work.going_on:
        name = work.handed.get(episode.stream, episode.model)
        events[episode.stream] = [e.EpisodeResumed(policy=setup.players[name].policy(setup.config))]
        if name != episode.model:
            events[episode.stream].append(e.ModelSwapped(model=name, reason="resume"))
        elif episode.next_model and episode.stream in work.handed:
            # The user's latest choice is the present player, which takes the earlier swap back.
            events[episode.stream].append(e.SwapRequested(model=name))
    return Opening(setup, events, known=stored.episodes, plays=work.plays)


def forking(
    parent: Path,
    game: str,
    step: int,
    folder: Path,
    amendments: Sequence[Settings],
    model: str | None,
) -> Opening:
    """Unless `model` or an amendment names a player, the one that played at that step goes on."""
    stored = intact_run(parent)
    episode = find_episode(game, stored.episodes)
    if stored.config.remote:
        raise BadInput("only a local game can be forked, and this one was played on the service")
    inherited = _up_to(step, stored.records(episode.stream))
    moment, game_id = Lifecycle.of(episode.stream, inherited), episode.game.game_id
    alone: Settings = {
        "model": Config().model if moment.policy.imported else moment.model,
        "game_models": {},
        "fallback": None,
    }
    config = amended(stored.config.model_copy(update=alone), amendments, model)
    name = config.model_for(game_id)
    config = played_by(config, name).model_copy(update={"games": (game_id,)})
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


def amended(before: Config, amendments: Sequence[Settings], model: str | None) -> Config:
    return preflight.with_absolute_paths(played_by(reduce(amend, amendments, before), model))


def _up_to(step: int, records: list[e.Record]) -> list[e.Record]:
    """Return an episode's records through a step's verdict, or its frame if it has none."""
    marks = (e.FrameObserved, e.FrameLost, e.StepJudged)
    ends = {r.event.step: r.version for r in records if isinstance(r.event, marks)}
    if step not in ends:
        stream = records[0].stream
        raise BadInput(f"{stream} has no step {step}: it has 0 to {max(ends, default=0)}")
    return records[: ends[step]]


def _run_started(setup: Setup, arm: str | None = None, trial: int | None = None) -> e.RunStarted:
    config, games = setup.config.model_dump(mode="json"), tuple(setup.games)
    return e.RunStarted(config=config, packages=_versions(), games=games, arm=arm, trial=trial)


def _versions() -> dict[str, str]:
    return {name: version(name) for name in _PACKAGES}
