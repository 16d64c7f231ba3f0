"""A run's actors, and how many of each kind a cluster gets."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from actors.actor import Address
from actors.messages import Close, Peers
from configs.schema import Config


@dataclass(frozen=True)
class ActorPools:
    """Each actor serves many episodes. A game's number in the run decides which ones it uses."""

    recorder: Address
    deliberators: Sequence[Address]
    environments: Sequence[Address]
    verifiers: Sequence[Address]
    planners: Sequence[Address]

    def deliberator(self, game: int) -> Address:
        return _pick(self.deliberators, game)

    def peers(self, game: int) -> Peers:
        pools = self.environments, self.verifiers, self.planners
        return Peers(self.recorder, *(_pick(pool, game) for pool in pools))

    async def close(self) -> None:
        actors = [self.recorder, *self.verifiers, *self.planners]
        await asyncio.gather(*(actor.send(Close()) for actor in actors), return_exceptions=True)


# Starts the actors for a config, a run's folder and a number of games, and stops them afterwards.
Hosting = Callable[[Config, Path, int], AbstractContextManager[ActorPools]]


def placement(cores: Mapping[str, int], cores_each: int, games: int) -> list[str]:
    """Return the node of each actor in a pool, given the cores of each node.

    A node gets one actor for every `cores_each` of its cores, and at least one. The nodes take
    turns, so a pool that is cut down to the number of games still spreads over them.
    """
    shares = {node: max(count // cores_each, 1) for node, count in cores.items()}
    nodes = [node for turn in range(max(shares.values())) for node in shares if turn < shares[node]]
    return nodes[: max(games, 1)]


def _pick(pool: Sequence[Address], game: int) -> Address:
    return pool[game % len(pool)]
