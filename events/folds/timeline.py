"""What happened in the game, and which actions it can take now."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from events import types as e
from events.actions import RESET, RESET_ID, Action
from events.folds.lifecycle import Lifecycle
from events.frames import Grid
from events.worlds import ARC


def grid_at(timeline: Sequence[e.Step], step: int) -> Grid:
    """The last frame of a step or, if it was lost, of the nearest step before it."""
    while not isinstance(found := timeline[step], e.FrameObserved):
        if step == 0:
            raise LookupError("the episode has no frames")
        step -= 1
    return found.grid


@dataclass
class Timeline(Lifecycle):
    """`timeline[n]` is the outcome of the n-th action, and `timeline[0]` is the opening frame.

    `request` is an action that has been requested and has no outcome yet. `resent_steps` were
    sent to the ARC service twice, so the first request for one of them may still arrive.
    """

    timeline: list[e.Step] = field(default_factory=list)
    verdicts: dict[int, e.StepJudged] = field(default_factory=dict)
    request: e.ActionRequested | None = None
    refusals: int = 0
    refusal: e.ActionRefused | None = None
    level_began_at_step: int = 0
    mispredictions: int = 0
    resent_steps: tuple[int, ...] = ()

    @property
    def steps(self) -> int:
        """The number of actions that have been played."""
        return max(len(self.timeline) - 1, 0)

    @property
    def now(self) -> e.Step:
        return self.timeline[-1]

    @property
    def level(self) -> int:
        return self.now.level if self.timeline else 0

    @property
    def won(self) -> bool:
        """A game that clears several levels at once may pass its last without reporting a win."""
        return bool(self.timeline) and (
            self.now.state == "WIN" or 0 < self.now.win_levels <= self.level
        )

    @property
    def game_over(self) -> bool:
        over = self.now.state in ("GAME_OVER", "OUT_OF_TIME")
        return over or bool(self.refusal and self.refusal.game_over)

    @property
    def reset_would_wipe(self) -> bool:
        """ARC's engine restarts the whole game on a RESET that no action in the level precedes."""
        if self.world.reset != "level_or_game":
            return False
        if self.steps == 0 or self.won:
            return True
        now, before = self.now, self.timeline[-2]
        if isinstance(now, e.FrameLost):
            return not self.game_over
        if isinstance(before, e.FrameLost) and self.game_over:
            # A level that seems new began in the gap, before the action that lost it.
            return False
        return now.action.id == RESET_ID or now.level != before.level

    def refusal_of(self, action: Action) -> str | None:
        """Say why an action cannot be sent now under the episode's policy, if it cannot."""
        if action.id == RESET_ID and self.reset_would_wipe:
            if isinstance(self.now, e.FrameLost):
                return "RESET might wipe the game, as the last frame was lost: play another action"
            return "the level is at its start already, and a RESET there would wipe the whole game"
        if action.id != RESET_ID and self.game_over:
            return 'the game is over: only RESET ("0") restarts the level'
        return self.illegality_of(action)

    def illegality_of(self, action: Action, later: bool = False) -> str | None:
        """A `later` action of a queue may be on offer by then, unless the game is one of ARC's."""
        world = self.world
        legal = world.ids if later and world != ARC else self.now.legal
        if action.id == RESET_ID and world.reset == "none":
            return "this game has no RESET"
        if action == RESET or (not self.policy.legality and action.id <= len(world.actions)):
            return None
        name = world.written(Action(action.id))
        if action.id != RESET_ID and action.id not in legal:
            names = [world.written(Action(number)) for number in legal]
            if world == ARC:
                return f"action {name} is not legal in this game; legal are {', '.join(names)}"
            names += ["RESET"] * (world.reset != "none")
            return f"action {name} is not legal now; legal are {', '.join(names)}"
        if action.id not in world.positional_ids:
            return None if action.x is None else f'action {name} takes no position: write "{name}"'
        if action.x is None or action.y is None:
            what = "a click" if world.pixels else name
            return f'{what} needs a position: write "{name}:x,y"'
        height, width = self.grid_at(self.steps).shape
        if not (0 <= action.x < width and 0 <= action.y < height):
            bounds = f"x runs from 0 to {width - 1}, and y from 0 to {height - 1}"
            bounds = f"x and y run from 0 to {width - 1}" if width == height else bounds
            return f"{world.written(action)} is off the grid: {bounds}"
        return None

    def grid_at(self, step: int) -> Grid:
        return grid_at(self.timeline, step)

    def apply(self, record: e.Record) -> None:
        event = record.event
        match event.kind:
            case "action_requested":
                self.request = event
            case "action_resent":
                self.resent_steps += (event.step,)
            case "action_refused":
                self.request = None
                if not event.postponed:
                    self.refusal = event
                    self.refusals += 1
            case "frame_observed" | "frame_lost":
                if event.level != self.level:
                    self.level_began_at_step = event.step
                self.timeline.append(event)
                self.request, self.refusal = None, None
            case "step_judged":
                self.verdicts[event.step] = event
                self.mispredictions += event.missed
        super().apply(record)
