"""Plays a local game onward from recorded states, to find transitions that a history lacks."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

import numpy as np

from arc_common.errors import BadInput
from arc_games.catalogue import GameSource
from arc_games.local import LocalGame
from events.actions import RESET_ID, Action
from events.types import FrameObserved, Step

# Given a timeline, the actions that the world model expects to clear the level from its end.
Planner = Callable[[list[Step]], Awaitable[Sequence[Action]]]

_MOST_RANDOM_ACTIONS = 12
# Every third branch goes on with a plan, until this many searches have found none.
_PLANNED_EVERY, _MOST_FAILED_SEARCHES = 3, 3
# A small game may have fewer unseen transitions than were asked for.
_MOST_BRANCHES_WITHOUT_NEWS = 50


@dataclass
class PlayedBranch:
    """`unseen` says of each step whether it is in neither the history nor an earlier branch."""

    origin: FrameObserved
    steps: list[FrameObserved] = field(default_factory=list)
    unseen: list[bool] = field(default_factory=list)

    @property
    def last(self) -> FrameObserved:
        return self.steps[-1] if self.steps else self.origin

    @property
    def ended(self) -> bool:
        return self.last.level > self.origin.level or self.last.state != "NOT_FINISHED"


class Brancher:
    def __init__(self, game: GameSource, timeline: list[Step], plan: Planner, seed: int) -> None:
        self._game, self._timeline, self._plan = game, timeline, plan
        self._random = Random(seed)
        self._seen = {
            _transition(before, after.action)
            for before, after in pairwise(timeline)
            if isinstance(before, FrameObserved)
        }
        self._origins: dict[int, list[FrameObserved]] = {}
        for step in timeline:
            if isinstance(step, FrameObserved) and step.state == "NOT_FINISHED":
                self._origins.setdefault(step.level, []).append(step)
        if not self._origins:
            raise BadInput("this history has no state from which the game can go on")
        self._wanted = self._failed_searches = 0

    async def branches(self, count: int) -> list[PlayedBranch]:
        """Branches with `count` unseen transitions in all, spread evenly over the levels."""
        self._wanted, played, without_news = count, 0, 0
        branches: list[PlayedBranch] = []
        levels: list[int] = []
        while self._wanted and without_news < _MOST_BRANCHES_WITHOUT_NEWS:
            levels = levels or self._random.sample(sorted(self._origins), len(self._origins))
            origin = self._random.choice(self._origins[levels.pop()])
            branch = await self._branch(origin, planned=played % _PLANNED_EVERY == 0)
            played, without_news = played + 1, 0 if any(branch.unseen) else without_news + 1
            branches += [branch] * any(branch.unseen)
        return branches

    async def _branch(self, origin: FrameObserved, planned: bool) -> PlayedBranch:
        history = self._timeline[: origin.step + 1]
        play, branch = LocalGame(self._game, history), PlayedBranch(origin)
        for _ in range(self._random.randint(1, _MOST_RANDOM_ACTIONS // (3 if planned else 1))):
            self._act(play, branch, self._random_action(branch.last))
        if planned and not branch.ended and self._failed_searches < _MOST_FAILED_SEARCHES:
            plan = await self._plan([*history, *branch.steps])
            self._failed_searches = 0 if plan else self._failed_searches + 1
            for action in plan:
                self._act(play, branch, action)
        return branch

    def _act(self, play: LocalGame, branch: PlayedBranch, action: Action) -> None:
        if branch.ended or not self._wanted or action.id == RESET_ID:
            return
        transition = _transition(branch.last, action)
        if isinstance(step := play.act(action), FrameObserved):
            branch.steps.append(step)
            branch.unseen.append(transition not in self._seen)
            self._wanted -= transition not in self._seen
            self._seen.add(transition)

    def _random_action(self, now: FrameObserved) -> Action:
        """A click picks a colour first, so that small objects are hit as often as large ones."""
        key = self._random.choice([key for key in now.legal if key != RESET_ID] or [RESET_ID])
        if key not in self._game.info.world.positional_ids:
            return Action(key)
        colour = self._random.choice(np.unique(now.grid).tolist())
        y, x = self._random.choice(np.argwhere(now.grid == colour).tolist())
        return Action(key, x, y)


def _transition(before: FrameObserved, action: Action) -> tuple[int, int, bytes, Action]:
    return before.level, len(grid := before.grid), grid.tobytes(), action
