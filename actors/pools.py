"""The actors of one or more runs, and how many of each kind a cluster gets."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from actors.actor import Actor, Address
from actors.deliberator import Deliberator
from actors.environment import Environment
from actors.messages import Close, Peers
from actors.per_run import CacheAddress, PerRun, RunAddress
from actors.planner import Planner
from actors.recorder import Recorder
from actors.verifier import Verifier
from arc_agent.call_limits import Budget
from configs.schema import Config, SandboxSettings


class Host(Protocol):
    """A place where actors can be started. `cores` goes by node."""

    cores: Mapping[str, int]

    def start(self, name: str, make: Callable[[], Actor], node: str | None = None) -> Address:
        """An actor with no `node` stays on the driver's, where the runs' folders are."""


# Gives a host for the `ray_address` of a config, and stops its actors afterwards.
Hosting = Callable[[str | None], AbstractContextManager[Host]]


class RunNeeds(NamedTuple):
    folder: Path
    config: Config
    games: int


@dataclass(frozen=True)
class ActorPools:
    """The actors as one run uses them. A game's number in the run decides which ones serve it.

    The numbers count from `first`, so that runs of few games do not all go to the same actors.
    """

    recorder: Address
    deliberators: Sequence[Address]
    environments: Sequence[Address]
    verifiers: Sequence[Address]
    planners: Sequence[Address]
    first: int

    def deliberator(self, game: int) -> Address:
        return self._pick(self.deliberators, game)

    def peers(self, game: int) -> Peers:
        pools = self.environments, self.verifiers, self.planners
        return Peers(self.recorder, *(self._pick(pool, game) for pool in pools))

    def _pick(self, pool: Sequence[Address], game: int) -> Address:
        return pool[(self.first + game) % len(pool)]


class SharedActors:
    """Starts one set of actors for all of the runs, because each actor is a process to start."""

    def __init__(self, host: Host, runs: Sequence[RunNeeds], budgets: Sequence[Budget]) -> None:
        self._host, self._runs = host, runs
        self._recorder = host.start(
            "Recorder", partial(Recorder, [run.folder for run in runs], budgets)
        )
        self._deliberators = self._pool("Deliberator", partial(PerRun, Deliberator), 2, runs)
        local = [run for run in runs if not run.config.remote]
        self._environments = self._pool("Environment", Environment, 2, local)
        # A run on the ARC service has one gateway for all of its games.
        remote = [run._replace(games=1) for run in runs if run.config.remote][:1]
        self._gateways = self._pool("Environment", partial(PerRun, Environment), 2, remote)
        self._sandbox_pools: dict[str, tuple[list[Address], list[Address]]] = {}
        for run in runs:
            if (key := run.config.sandbox.model_dump_json()) not in self._sandbox_pools:
                self._sandbox_pools[key] = self._start_sandbox_pools(run.config.sandbox)

    def pools(self, number: int) -> ActorPools:
        """Return the actors of one of the runs."""
        folder, config, _ = self._runs[number]
        verifiers, planners = self._sandbox_pools[config.sandbox.model_dump_json()]
        return ActorPools(
            recorder=RunAddress(self._recorder, folder),
            deliberators=[RunAddress(actor, folder) for actor in self._deliberators],
            environments=[RunAddress(actor, folder) for actor in self._gateways]
            if config.remote
            else [CacheAddress(actor, folder) for actor in self._environments],
            verifiers=[CacheAddress(actor, folder) for actor in verifiers],
            planners=[CacheAddress(actor, folder) for actor in planners],
            first=sum(run.games for run in self._runs[:number]),
        )

    async def close_sandboxes(self) -> None:
        actors = [actor for pair in self._sandbox_pools.values() for pool in pair for actor in pool]
        await asyncio.gather(*(actor.send(Close()) for actor in actors), return_exceptions=True)

    def _start_sandbox_pools(
        self, settings: SandboxSettings
    ) -> tuple[list[Address], list[Address]]:
        runs = [run for run in self._runs if run.config.sandbox == settings]
        whole_node = max(self._host.cores.values())
        return (
            self._pool("Verifier", partial(Verifier, settings), 3, runs),
            self._pool("Planner", partial(Planner, settings), whole_node, runs),
        )

    def _pool(
        self, name: str, make: Callable[[], Actor], cores_each: int, runs: Sequence[RunNeeds]
    ) -> list[Address]:
        games = sum(run.games for run in runs)
        nodes = placement(self._host.cores, cores_each, games) if runs else []
        return [self._host.start(name, make, node) for node in nodes]


def placement(cores: Mapping[str, int], cores_each: int, games: int) -> list[str]:
    """Return the node of each actor in a pool, given the cores of each node.

    A node gets one actor for every `cores_each` of its cores, and at least one. The nodes take
    turns, so a pool that is cut down to the number of games still spreads over them.
    """
    shares = {node: max(count // cores_each, 1) for node, count in cores.items()}
    nodes = [node for turn in range(max(shares.values())) for node in shares if turn < shares[node]]
    return nodes[: max(games, 1)]
