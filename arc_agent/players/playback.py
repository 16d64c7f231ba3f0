"""Plays recorded actions again, with no gate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from arc_agent.context import EpisodeContext
from arc_agent.players.protocol import Player
from configs.schema import Config
from events.run import without_version
from events.types import ActionsCommitted
from events.values import AS_RECORDED, ActionList, Policy
from events.worlds import split_seed


@dataclass(frozen=True)
class PlaybackPlayer(Player):
    """`lists` holds the recorded actions by game id."""

    lists: Mapping[str, ActionList]

    needs_sandbox = False
    can_take_over = False

    def policy(self, config: Config) -> Policy:
        return AS_RECORDED

    def own_games(self) -> Sequence[str]:
        return list(self.lists)

    def for_game(self, game_id: str) -> Self | None:
        # A file that names no seed, or no version of its game, plays any.
        bare, seed = split_seed(game_id)
        names = [bare, without_version(bare)]
        names = names if seed is None else [f"{name}.seed{seed}" for name in names] + names
        found = next((self.lists[name] for name in names if name in self.lists), None)
        return replace(self, lists={game_id: found}) if found else None

    async def take_turn(self, context: EpisodeContext) -> None:
        episode = context.episode
        recorded = self.lists.get(episode.game.game_id)
        if recorded and (rest := recorded.actions[episode.steps + episode.refusals :]):
            context.journal.add(ActionsCommitted(actions=rest))
        else:
            context.end("recording_ended", "the recording has no more actions")
