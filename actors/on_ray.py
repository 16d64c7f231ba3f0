"""The hosts as Ray actors, which restart when they die."""

import asyncio
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any, cast

from actors.deliberator.host import DeliberatorHost
from actors.environment.host import EnvironmentHost
from actors.hosting.crew import Crew
from actors.messages import ActorLost
from actors.planner.host import PlannerHost
from actors.ray_runtime import ray_runtime
from actors.recorder.host import RecorderHost
from actors.verifier.host import VerifierHost
from configs.schema import Config

_LARGEST_POOL, _CONCURRENT_CALLS = 16, 10_000
_RESTART_SECONDS, _DEATHS_PER_CALL = 180, 10
# Ray ignores the chosen node of an actor that asks for nothing. Memory is on every node.
_RESOURCES = {"num_cpus": 0, "memory": 2**20}
# These reach outside, so only the caller can tell whether to repeat them.
_AT_MOST_ONCE = ("exchange", "ask")
# A restarted actor has nothing to clean up.
_BEST_EFFORT = ("release",)


class _Actor:
    def __init__(
        self, kind: Callable[..., Any], arguments: tuple[Any, ...], paths: list[str], home: str
    ) -> None:
        # Plug-ins expect the driver's modules and home folder, where this machine has them.
        sys.path += [path for path in paths if path not in sys.path]
        if Path(home).is_dir():
            os.environ["HOME"] = home
        self._host = kind(*arguments)

    async def call(self, method: str, *arguments: Any) -> Any:
        return await getattr(self._host, method)(*arguments)

    async def ping(self) -> None:
        pass


class _Proxy:
    """Stands in for a host. Its methods are idempotent, so a call that dies is made again."""

    def __init__(self, name: str, handle: Any) -> None:
        self.name, self.handle = name, handle

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments: self._call(method, arguments)

    async def _call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        from ray.exceptions import RayError, RayTaskError

        if method in _AT_MOST_ONCE:
            await self._revived()
        for _ in range(_DEATHS_PER_CALL):
            try:
                return await self.handle.call.remote(method, *arguments)
            except RayTaskError as error:
                raise error.cause from None
            except RayError:
                if method in _AT_MOST_ONCE or method in _BEST_EFFORT:
                    break
                await self._revived()
        raise ActorLost(f"the {self.name} actor died")

    async def _revived(self) -> None:
        from ray.exceptions import ActorDiedError, RayError

        deadline = time.monotonic() + _RESTART_SECONDS
        while True:
            try:
                await self.handle.ping.remote()
                return
            except RayError as error:
                never_started = isinstance(error, ActorDiedError) and error.actor_init_failed
                if never_started or time.monotonic() > deadline:
                    cause = str(error).strip().rpartition("\n")[2]
                    raise ActorLost(f"the {self.name} actor does not start: {cause}") from None
                await asyncio.sleep(0.1)


@contextmanager
def on_ray(config: Config, run: Path, games: int) -> Iterator[Crew]:
    with ray_runtime(None if config.ray_address == "local" else config.ray_address):
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

        here = ray.get_runtime_context().get_node_id()
        nodes = [node for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        workers = [node["NodeID"] for node in nodes if node["Resources"].get("CPU")] or [here]
        cores = int(sum(node["Resources"].get("CPU", 0) for node in nodes))
        turn, handles = cycle(workers), []
        surroundings = [str(Path(path).resolve()) for path in sys.path], str(Path.home())

        def hire[Host](kind: type[Host], place: OnNode, *arguments: Any) -> Host:
            name = kind.__name__.removesuffix("Host")
            options = {"max_restarts": -1, "max_concurrency": _CONCURRENT_CALLS, **_RESOURCES}
            actor: Any = ray.remote(type(name, (_Actor,), {}))
            placed = actor.options(**options, scheduling_strategy=place)
            handles.append(placed.remote(kind, arguments, *surroundings))
            return cast(Host, _Proxy(name, handles[-1]))

        def pool[Host](kind: type[Host], size: int, *arguments: Any) -> list[Host]:
            count = max(min(size, games, _LARGEST_POOL), 1)
            return [hire(kind, OnNode(next(turn), soft=True), *arguments) for _ in range(count)]

        try:
            yield Crew(
                hire(RecorderHost, OnNode(here, soft=False), run),
                pool(EnvironmentHost, max(cores // 2, 2)),
                pool(DeliberatorHost, cores // 3),
                pool(VerifierHost, cores // 3, config.sandbox),
                pool(PlannerHost, len(workers), config.sandbox),
            )
        finally:
            for handle in handles:
                ray.kill(handle)
