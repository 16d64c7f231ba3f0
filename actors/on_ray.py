"""Starts a run's actors on Ray, in pools that follow the size of the cluster."""

import asyncio
import importlib
import os
import pickle
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from actors.actor import Actor, Address
from actors.deliberator import Deliberator
from actors.environment import Environment
from actors.planner import Planner
from actors.pools import ActorPools, placement
from actors.ray_address import RayAddress
from actors.ray_runtime import ray_runtime
from actors.recorder import Recorder
from actors.verifier import Verifier
from arc_common.packages import PACKAGES, ROOT
from configs.schema import Config

_CONCURRENT_MESSAGES = 100_000
# Threads are made on demand. There must be enough that a slow game or player holds up no other.
_THREADS = 1024
# Ray ignores the chosen node of an actor that asks for nothing, and every node has memory.
_RESOURCES = {"num_cpus": 0, "memory": 2**20}


@contextmanager
def on_ray(config: Config, folder: Path, games: int) -> Iterator[ActorPools]:
    with ray_runtime(None if config.ray_address == "local" else config.ray_address):
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

        here, handles = ray.get_runtime_context().get_node_id(), []
        cores = {
            node["NodeID"]: int(node["Resources"]["CPU"])
            for node in ray.nodes()  # type: ignore[no-untyped-call]
            if node["Alive"] and node["Resources"].get("CPU")
        } or {here: 1}

        def start(kind: type[Actor], node: str, *arguments: object, soft: bool = True) -> Address:
            remote: Any = ray.remote(_ray_class(kind.__name__))
            placed = remote.options(
                max_restarts=-1,
                max_concurrency=_CONCURRENT_MESSAGES,
                scheduling_strategy=OnNode(node, soft=soft),
                **_RESOURCES,
            )
            handles.append(placed.remote(pickle.dumps((kind, arguments))))
            return RayAddress(kind.__name__, handles[-1])

        # One Environment is the gateway for all games on the ARC service.
        local_games = 1 if config.remote else games
        try:
            yield ActorPools(
                recorder=start(Recorder, here, folder, config.limits, soft=False),
                deliberators=[start(Deliberator, node) for node in placement(cores, 2, games)],
                environments=[
                    start(Environment, node) for node in placement(cores, 2, local_games)
                ],
                verifiers=[
                    start(Verifier, node, config.sandbox) for node in placement(cores, 3, games)
                ],
                planners=[start(Planner, node, config.sandbox) for node in list(cores)[:games]],
            )
        finally:
            for handle in handles:
                ray.kill(handle)


def _ray_class(name: str) -> type:
    """Return the class that Ray runs around an actor.

    Ray puts the driver's working folder first on a worker's import path, where a user's own
    `actors.py` would hide our package. A local class is sent whole and not imported, so it can
    import our packages before anything else does.
    """
    driver_path, home = [str(Path(folder).resolve()) for folder in sys.path], str(Path.home())
    user_folders = {str(Path.cwd()), str(Path(sys.argv[0] if sys.argv else "").resolve().parent)}
    user_folders.discard(str(ROOT))

    class RayActor:
        def __init__(self, pickled: bytes) -> None:
            # Plug-ins expect the driver's modules and home folder, where this machine has them.
            path = sys.path + [folder for folder in driver_path if folder not in sys.path]
            sys.path[:] = sorted(path, key=user_folders.__contains__)
            for package in PACKAGES:
                importlib.import_module(package)
            sys.path[:] = path
            if Path(home).is_dir():
                os.environ["HOME"] = home
            kind, arguments = pickle.loads(pickled)
            self._actor = kind(*arguments)
            self._threads: ThreadPoolExecutor | None = None

        async def send(self, message: Any) -> Any:
            if not self._threads:
                self._threads = ThreadPoolExecutor(_THREADS)
                asyncio.get_running_loop().set_default_executor(self._threads)
            return await self._actor.send(message)

        async def ping(self) -> None:
            pass

    # The name shows in `ps` and in Ray's dashboard.
    return type(name, (RayActor,), {})
