"""The timeline as transitions between decoded frames."""

from dataclasses import dataclass, field

from arc_agent.players.builtin.bars import Bar, BarFinder
from events.actions import RESET_ID, Action
from events.frames import Grid, decode_frames
from events.types import FrameObserved, Step


@dataclass(frozen=True)
class Transition:
    """`after` stays in the level: on a level-up it is the first frame of the action."""

    level: int
    before: Grid
    action: Action
    after: Grid
    cleared: bool
    died: bool
    opens_try: bool


@dataclass
class History:
    """A try is the play from a level's first frame, or from a RESET."""

    transitions: list[Transition] = field(default_factory=list)
    grid: Grid | None = None
    level: int = 0
    length: int = 0
    has_gap: bool = False
    try_is_new: bool = True
    _finder: BarFinder = field(default_factory=BarFinder)

    @property
    def bars(self) -> tuple[Bar, ...]:
        return self._finder.bars

    def append(self, step: Step) -> Transition | None:
        """The step's transition; a RESET and the steps around a lost frame have none."""
        before, level, opens_try = self.grid, self.level, self.try_is_new
        self.length += 1
        self.level = step.level
        self.try_is_new = step.action.id == RESET_ID or step.level != level
        if not isinstance(step, FrameObserved):
            self.grid, self.has_gap = None, True
            return None
        frames = decode_frames(step.frames)
        self.grid = _picture(frames[-1])
        if before is None or step.action.id == RESET_ID:
            return None
        cleared, died = step.level > level, step.state == "GAME_OVER"
        after = _picture(frames[0]) if cleared else self.grid
        if not cleared and not died:
            self._finder.watch(before, after, opens_try)
        transition = Transition(level, before, step.action, after, cleared, died, opens_try)
        self.transitions.append(transition)
        return transition


def _picture(frame: Grid) -> Grid:
    """A copy, so that the animation is not kept, and within the 16 colours."""
    return frame & 15
