"""Starts actors on Ray."""

import asyncio
import importlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from actors.actor import Actor, Address
from actors.pools import Host
from actors.ray_address import RayAddress
from actors.shared_runtime import shared_runtime
from arc_common.packages import PACKAGES, ROOT

_CONCURRENT_MESSAGES = 100_000
# Threads are made on demand. There must be enough that a slow game or player holds up no other.
_THREADS = 1024
# Ray ignores the chosen node of an actor that asks for nothing, and every node has memory.
_RESOURCES = {"num_cpus": 0, "memory": 2**20}


@contextmanager
def on_ray(address: str | None) -> Iterator[Host]:
    with shared_runtime(None if address == "local" else address):
        host = _RayHost()
        try:
            yield host
        finally:
            host.stop_actors()


class _RayHost:
    def __init__(self) -> None:
        import ray

        self._here: str = ray.get_runtime_context().get_node_id()
        self._handles: list[Any] = []
        self.cores: Mapping[str, int] = {
            node["NodeID"]: int(node["Resources"]["CPU"])
            for node in ray.nodes()  # type: ignore[no-untyped-call]
            if node["Alive"] and node["Resources"].get("CPU")
        } or {self._here: 1}

    def start(self, name: str, make: Callable[[], Actor], node: str | None = None) -> Address:
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

        remote: Any = ray.remote(_ray_class(name))
        placed = remote.options(
            max_restarts=-1,
            enable_task_events=False,
            max_concurrency=_CONCURRENT_MESSAGES,
            scheduling_strategy=OnNode(node or self._here, soft=node is not None),
            **_RESOURCES,
        )
        self._handles.append(placed.remote(pickle.dumps(make)))
        return RayAddress(name, self._handles[-1])

    def stop_actors(self) -> None:
        import ray

        for handle in self._handles:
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
            self._actor = pickle.loads(pickled)()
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
