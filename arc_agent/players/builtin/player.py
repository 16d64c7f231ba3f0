"""The built-in strategy as a player."""

import asyncio

from arc_agent.context import EpisodeContext
from arc_agent.players.builtin.strategy import Builtin
from arc_agent.players.deliberators import blind_copy, follow
from arc_agent.players.protocol import Player


class BuiltinPlayer(Player):
    needs_sandbox = False
    _strategy: Builtin | None = None

    async def take_turn(self, context: EpisodeContext) -> None:
        self._strategy = self._strategy or Builtin(context.episode.game.world, context.config.seed)
        view = blind_copy(context.episode)
        follow(context, await asyncio.to_thread(self._strategy.deliberate, view))
