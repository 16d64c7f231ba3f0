"""The built-in strategy as a player."""

import asyncio

from arc_agent.context import EpisodeContext
from arc_agent.players.builtin.strategy import Builtin
from arc_agent.players.deliberators import blind_copy, follow
from arc_agent.players.protocol import Player
from configs.schema import Config
from events.values import Policy


class BuiltinPlayer(Player):
    needs_sandbox = False
    _strategy: Builtin | None = None

    def policy(self, config: Config) -> Policy:
        """It searches for itself and reads no reply, so replies need not search for it."""
        policy = super().policy(config)
        removed = dict.fromkeys((*policy.removed_tools, "run_bfs"))
        return policy.model_copy(update={"removed_tools": tuple(removed)})

    async def take_turn(self, context: EpisodeContext) -> None:
        self._strategy = self._strategy or Builtin(context.episode.game.world, context.config.seed)
        view = blind_copy(context.episode)
        follow(context, await asyncio.to_thread(self._strategy.deliberate, view))
