"""Chooses the next commit: a plan in the learned rules, or else a step of the explorer."""

from collections.abc import Sequence

import numpy as np

from arc_agent.players.builtin.explorer import Explorer
from arc_agent.players.builtin.history import History
from arc_agent.players.builtin.planning import Memory, choose_plan
from arc_agent.players.deliberators import GiveUp
from arc_agent.tools.commit_actions import MAX_QUEUE
from events.actions import RESET, RESET_ID, Action
from events.episode import Episode
from events.values import Call
from events.worlds import World
from worldmodel.host.history import decoded

GIVE_UP_AFTER = 2000
"""Actions with no new level."""
# These gates let a queue start only with a program, which this player does not write.
_ONE_AT_A_TIME = ("certified", "checked")


class Builtin:
    """A function of the episode and the seed: all that it keeps is a cache of the timeline."""

    def __init__(self, world: World, seed: int = 0) -> None:
        self._history, self._seed = History(world), seed
        self.memory, self._explorer = Memory(self._history), Explorer(self._history, seed)

    def observe(self, episode: Episode) -> None:
        for step in episode.timeline[len(self._history.sights) :]:
            self._history.append(decoded(step))
            self.memory.observe()

    def deliberate(self, episode: Episode) -> Call | GiveUp:
        self.observe(episode)
        if episode.steps - episode.level_began_at_step >= GIVE_UP_AFTER:
            return GiveUp(f"no new level in {GIVE_UP_AFTER:,} actions")
        actions, note = self._choose(episode)
        written = [episode.world.written(action) for action in actions[:MAX_QUEUE]]
        held = {"first": 1} if episode.policy.gate in _ONE_AT_A_TIME and written[1:] else {}
        return Call(tool="commit_actions", arguments={"actions": written, "note": note, **held})

    def _choose(self, episode: Episode) -> tuple[Sequence[Action], str]:
        if episode.game_over:
            return [RESET], "The game is over."
        # A game that has restarted its own level refuses a RESET, though no frame says so.
        if episode.refusal:
            return [self._any_action(episode)], "The last action was refused."
        may_reset, queue = episode.refusal_of(RESET) is None, episode.queue
        if episode.policy.planner:
            rest = queue.commit.held_back if queue and self.memory.as_foreseen else ()
            if rest and not any(map(episode.illegality_of, rest)):
                return rest, "The plan goes on."
            if route := choose_plan(self.memory, self._history.clock, episode, may_reset):
                return route.actions, route.reason
        if action := self._explorer.choose(may_reset):
            return [action], "Exploring."
        return [self._any_action(episode)], "What matters may be something that no frame shows."

    def _any_action(self, episode: Episode) -> Action:
        dice = np.random.default_rng([abs(self._seed), episode.steps, episode.refusals])
        key = int(dice.choice([key for key in episode.now.legal if key != RESET_ID] or [RESET_ID]))
        if key not in episode.world.positional_ids:
            return Action(key)
        y, x = dice.integers(episode.grid_at(episode.steps).shape).tolist()
        return Action(key, x, y)
