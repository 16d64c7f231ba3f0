"""Checks what a run needs: games, keys, the sandbox and Ray. It spends nothing."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actors.messages import Append
from actors.on_ray import on_ray
from actors.pools import RunNeeds, SharedActors
from arc_common.errors import BadInput, Fault
from arc_schema.analysis.local_sandboxes import ModelCode, local_sandboxes
from arc_schema.runs import preflight
from configs.loading import variable
from configs.model_settings import KEY_VARIABLES
from configs.schema import Config
from events.actions import RESET
from events.frames import encode_frames
from events.types import FrameObserved
from worldmodel.sandbox.confinement import obstacle

_PROBE = """
import socket
for name, attempt in (("a file", lambda: open({file!r})), ("a socket", socket.socket)):
    try:
        attempt()
        print(name)
    except PermissionError:
        pass
"""


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str


def examine(config: Config) -> Iterator[Finding]:
    checks: dict[str, Callable[[Config], str]] = {
        "games": _games,
        "keys": _keys,
        "models": _models,
        "sandbox": _sandbox,
        "Ray": _ray,
    }
    for subject, check in checks.items():
        try:
            yield Finding(subject, True, check(config))
        except (BadInput, Fault) as error:
            yield Finding(subject, False, str(error))


def _games(config: Config) -> str:
    offered, _ = preflight.offered_games(preflight.with_absolute_paths(config))
    unscored = sum(game.world.metric == "rhae" and not game.baselines for game in offered.values())
    return f"{len(offered)} in {config.mode} mode, {unscored} of them without baselines"


def _keys(config: Config) -> str:
    names = ("ARC_API_KEY", *KEY_VARIABLES.values())
    return ", ".join(f"{name} {'set' if variable(name) else 'not set'}" for name in names)


def _models(config: Config) -> str:
    models = dict.fromkeys([config.model, *config.game_models.values(), *config.reserves])
    for name in models:
        preflight.player_named(name, config).check(config)
    return f"{', '.join(models)} can play"


def _sandbox(config: Config) -> str:
    if reason := obstacle():
        raise Fault(f"none, as {reason}; only builtin and playback run without --unconfined")
    blank = encode_frames(np.zeros((1, 1)))
    opening = FrameObserved(
        step=0, action=RESET, level=0, state="NOT_FINISHED", legal=(), win_levels=1, frames=blank
    )

    async def probe(file: str) -> str:
        settings = config.sandbox.model_copy(update={"unconfined": False})
        async with local_sandboxes(ModelCode("", ""), [opening], settings) as sandboxes:
            result = await sandboxes.run_python(_PROBE.format(file=file))
        if result.error:
            raise Fault(f"it does not work: {result.error.message}")
        return result.output

    with tempfile.NamedTemporaryFile() as own_file:
        if opened := asyncio.run(probe(own_file.name)).split("\n")[0]:
            raise Fault(f"code in it could open {opened}")
    return "code in it is refused files and sockets"


def _ray(config: Config) -> str:
    with tempfile.TemporaryDirectory() as folder, on_ray(config.ray_address) as host:
        actors = SharedActors(host, [RunNeeds(Path(folder), config, games=1)], budgets=[])
        asyncio.run(actors.pools(0).recorder.send(Append([])))
    return f"actors answer, {f'at {config.ray_address}' if config.ray_address else 'embedded'}"
