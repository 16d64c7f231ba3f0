"""Where a level's actions went: the final path, probes, work that was undone, and misses."""

from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from events import types as e
from events.actions import RESET_ID
from events.worlds import World
from scoring.step_classes import STEP_CLASSES, StepClass
from worldmodel.board.bars import Bars
from worldmodel.contract import DecodedStep


class Split(NamedTuple):
    """`steps[n]` is the class of the n-th action, and None for the opening frame.

    `levels` has the counts for each level that was cleared or played. They add up to its actions.
    """

    steps: list[StepClass | None]
    levels: list[dict[StepClass, int]]

    @property
    def total(self) -> dict[StepClass, int]:
        return {name: self.steps.count(name) for name in STEP_CLASSES}


class Splitter:
    """Follows an episode. A miss or a probe is that, wherever it led.

    Any other step is undone if a RESET or a lost life took it back, or if the play came back to
    what it showed before the step, bars aside. What the frames hide is not seen, but a step that
    earned a reward is never taken for a detour.
    """

    def __init__(self, world: World) -> None:
        self._bars = Bars(world)
        self._classes: list[StepClass | None] = []
        self._levels: list[int] = []
        self._judged: dict[int, StepClass] = {}
        # The steps that stand since the level began, each with what it showed.
        self._path: list[tuple[int, bytes | None]] = []
        self._places: dict[bytes | None, int] = {}
        self._last_gain = 0

    def add(self, step: e.Step) -> None:
        shown, number = self._shown(step), len(self._classes)
        self._classes.append("path" if number else None)
        self._levels.append(step.level)
        place = self._places.get(shown) if shown else None
        if not number or step.level != self._levels[-2]:
            self._path, self._places, self._last_gain = [(number, shown)], {shown: 0}, 0
        elif step.action.id == RESET_ID or self._bars.life_lost:
            self._go_back(self._last_gain if place is None else place, shown)
        elif (step.kind == "frame_observed" and (step.reward or 0) > 0) or step.state == "WIN":
            self._last_gain = len(self._path)
            self._go_on(number, shown)
        elif place is not None and place >= self._last_gain:
            self._go_back(place, shown)
        else:
            self._go_on(number, shown)

    def judge(self, verdict: e.StepJudged) -> None:
        if verdict.probed or verdict.missed:
            self._judged[verdict.step] = "probe" if verdict.probed else "missed"

    def split(self) -> Split:
        steps = [self._judged.get(number, found) for number, found in enumerate(self._classes)]
        counts = Counter(zip(self._levels, steps[1:], strict=False))
        reached = max([*self._levels[-1:], *(level + 1 for level, _ in counts)], default=0)
        levels = [{name: counts[level, name] for name in STEP_CLASSES} for level in range(reached)]
        return Split(steps, levels)

    def _go_on(self, number: int, shown: bytes | None) -> None:
        self._places[shown] = len(self._path)
        self._path.append((number, shown))

    def _go_back(self, place: int, shown: bytes | None) -> None:
        self._classes[-1] = "undone"
        while len(self._path) > place + 1:
            number, left = self._path.pop()
            self._classes[number] = "undone"
            self._places.pop(left, None)
        self._places.pop(self._path[place][1], None)
        self._path[place], self._places[shown] = (self._path[place][0], shown), place
        self._last_gain = min(self._last_gain, place)

    def _shown(self, step: e.Step) -> bytes | None:
        seen = step if step.kind == "frame_observed" else None
        grid, dead, won = (
            seen.grid if seen else None,
            step.state == "GAME_OVER",
            step.state == "WIN",
        )
        self._bars.see(DecodedStep(step.action, grid, step.level, dead, won, step.legal))
        if seen is None or grid is None:
            return None
        beside = repr((grid.shape, seen.message, step.state)).encode()
        return blake2b(np.where(self._bars.mask, -1, grid).tobytes() + beside).digest()


def split_actions(
    world: World, timeline: Iterable[e.Step], verdicts: Mapping[int, e.StepJudged]
) -> Split:
    splitter = Splitter(world)
    for step in timeline:
        splitter.add(step)
    for verdict in verdicts.values():
        splitter.judge(verdict)
    return splitter.split()


class RunSplitter:
    """Follows every episode of a run, from records of the `KINDS`."""

    KINDS = ("episode_started", "frame_observed", "frame_lost", "step_judged")

    def __init__(self) -> None:
        self._episodes: dict[str, Splitter] = {}

    def apply(self, record: e.Record) -> None:
        match event := record.event:
            case e.EpisodeStarted():
                self._episodes[record.stream] = Splitter(event.game.world)
            case e.FrameObserved() | e.FrameLost():
                self._episodes[record.stream].add(event)
            case e.StepJudged():
                self._episodes[record.stream].judge(event)

    def splits(self) -> dict[str, Split]:
        """By stream."""
        return {stream: splitter.split() for stream, splitter in self._episodes.items()}
