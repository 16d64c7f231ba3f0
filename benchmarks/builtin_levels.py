"""The levels that builtin clears, with no harness: python -m benchmarks.builtin_levels GAMES_DIR

It costs a fraction of `benchmarks.builtin`. A queue ends at a miss of the learned rules, a new
level or a loss, and the harness's other reasons to end one are left out.
"""

import argparse
import time
from datetime import UTC, datetime

import numpy as np

from arc_agent.players.builtin.strategy import Builtin
from arc_games.arc.toolkit import ToolkitGame
from arc_games.catalogue import GameSource, local_games
from arc_games.protocols import Observation, Refusal
from events import types as e
from events.actions import RESET, Action
from events.episode import Episode
from events.frames import encode_frames
from events.values import Call, Policy


class Session:
    def __init__(self, source: GameSource, seed: int, planner: bool) -> None:
        self.game, self.episode = ToolkitGame(source), Episode(source.info.game_id)
        self.episode.policy = Policy(planner=planner)
        self.player = Builtin(self.episode.world, seed)
        self._see(RESET, self.game.opening())

    def play(self, max_actions: int) -> Episode:
        episode = self.episode
        while not episode.won and episode.steps < max_actions:
            if not isinstance(call := self.player.deliberate(episode), Call):
                break
            assert isinstance(call.arguments, dict)
            actions = tuple(map(episode.world.read, call.arguments["actions"]))
            self._apply(e.ActionsCommitted(actions=actions))
            for action in actions[: max_actions - episode.steps]:
                if not self._goes_on_after(action):
                    break
        return episode

    def _goes_on_after(self, action: Action) -> bool:
        level = self.episode.level
        try:
            self._see(action, self.game.act(action))
        except Refusal as refusal:
            self._apply(e.ActionRefused(reason=str(refusal)))
            return False
        memory = self.player.memory
        return self.episode.level == level and memory.board is not None and not memory.missed

    def _see(self, action: Action, seen: Observation) -> None:
        told = {name: getattr(seen, name) for name in ("level", "state", "legal", "win_levels")}
        number = len(self.episode.timeline)
        frames = encode_frames(seen.frames if np.size(seen.frames) else self.episode.grid_at(-1))
        self._apply(e.FrameObserved(step=number, action=action, frames=frames, **told))
        self.player.observe(self.episode)

    def _apply(self, event: e.Event) -> None:
        self.episode.apply(e.Record(self.episode.stream, 0, datetime.now(UTC), None, event))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games_dir")
    parser.add_argument("--games", nargs="+", default=[""], help="the beginnings of their ids")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--max-actions", type=int, default=1000)
    parser.add_argument("--no-planner", action="store_true")
    options = parser.parse_args()
    cleared = levels = 0
    for game_id, source in sorted(local_games(options.games_dir).items()):
        if game_id.startswith(tuple(options.games)):
            began = time.process_time()
            episode = Session(source, options.seed, not options.no_planner).play(
                options.max_actions
            )
            cleared, levels = cleared + episode.level, levels + episode.now.win_levels
            seconds = time.process_time() - began
            print(f"{game_id} {episode.level}/{episode.now.win_levels} {seconds:.0f} s", flush=True)
    print(f"{cleared} of {levels} levels, in {time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
