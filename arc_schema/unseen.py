"""Measures a world model against the real engine, on transitions that are not in its history."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import orjson

from arc_common.errors import BadInput
from arc_games.catalogue import GameSource
from arc_schema.branching import Brancher, PlayedBranch
from arc_schema.local_sandboxes import local_sandboxes
from configs.schema import SandboxSettings
from events.actions import Action, ActionField
from events.backtests import Backtest
from events.frames import decode_frames, encode_frames
from events.types import Step
from events.values import Value
from worldmodel.branches import Branch, BranchStep, script, unpack_grid
from worldmodel.host.requests import SearchRequest

MOST_UNSEEN = 10_000
_COUNTEREXAMPLES, _BRANCHES_PER_SCRIPT = 3, 40
# The search is bounded by its edges, so that a seed gives the same branches on any machine.
_SEARCH = SearchRequest(seconds=30, max_edges=20_000, workers=1)


class Counterexample(Value):
    """After the recorded step `start`, the last of `actions` went wrong. Grids are encoded."""

    start: int
    level: int
    actions: tuple[ActionField, ...]
    causes: tuple[str, ...]
    before: bytes
    predicted: bytes
    real: bytes


class Unseen(Value):
    """A precision or recall is None where no goal was predicted, or none was reached."""

    checked: int
    exact: int
    exact_share: float
    claimed: float
    goals: int
    goals_predicted: int
    goal_precision: float | None
    goal_recall: float | None
    counterexamples: tuple[Counterexample, ...]


class UnseenBacktest(Backtest):
    unseen: Unseen


async def measure_unseen(
    source: str,
    timeline: list[Step],
    game: GameSource,
    settings: SandboxSettings,
    count: int,
    seed: int,
) -> Unseen:
    """The world model's code sees frames in its sandbox, and never the game."""

    async def plan(history: list[Step]) -> Sequence[Action]:
        async with local_sandboxes(source, history, settings) as client:
            return (await client.search(_SEARCH)).plan

    branches = await Brancher(game, timeline, plan, seed).branches(count)
    counts, examples = Counter[str](), list[Counterexample]()
    async with local_sandboxes(source, timeline, settings) as client:

        async def judge(some: list[PlayedBranch]) -> Any:
            printout = await client.run_python(script(source, [_for_sandbox(b) for b in some]))
            if printout.error:
                raise BadInput(f"the world model fails on unseen states: {printout.error.message}")
            # Loading the world model may have printed something first.
            return orjson.loads(printout.output.splitlines()[-1])

        for first in range(0, len(branches), _BRANCHES_PER_SCRIPT):
            result = await judge(branches[first : first + _BRANCHES_PER_SCRIPT])
            counts.update(result["counts"])
            # A script's answer has room for one grid, so each example is asked for by itself.
            for number, index in result["misses"][: _COUNTEREXAMPLES - len(examples)]:
                branch = branches[first + number]
                examples.append(_counterexample(branch, index, (await judge([branch]))["first"]))

    def share(part: str, whole: str) -> float | None:
        return round(counts[part] / counts[whole], 4) if counts[whole] else None

    claimed = share("claimed", "changed")
    return Unseen(
        checked=counts["checked"],
        exact=counts["exact"],
        exact_share=share("exact", "checked") or 0.0,
        claimed=1.0 if claimed is None else claimed,
        goals=counts["goals"],
        goals_predicted=counts["goals_predicted"],
        goal_precision=share("goals_found", "goals_predicted"),
        goal_recall=share("goals_found", "goals"),
        counterexamples=tuple(examples),
    )


def _for_sandbox(branch: PlayedBranch) -> Branch:
    steps = [
        BranchStep(
            action=(step.action.id, step.action.x, step.action.y),
            frames=decode_frames(step.frames).tobytes(),
            cleared=step.level > branch.origin.level,
            dead=step.state == "GAME_OVER",
            unseen=unseen,
        )
        for step, unseen in zip(branch.steps, branch.unseen, strict=True)
    ]
    return Branch(branch.origin.step, steps)


def _counterexample(branch: PlayedBranch, index: int, miss: Any) -> Counterexample:
    before, after = [branch.origin, *branch.steps][index : index + 2]
    packed = miss and miss["predicted"]
    return Counterexample(
        start=branch.origin.step,
        level=branch.origin.level,
        actions=tuple(step.action for step in branch.steps[: index + 1]),
        causes=miss["causes"] if miss else ("the model answers differently each time",),
        before=encode_frames(before.grid),
        predicted=encode_frames(unpack_grid(packed)) if packed else b"",
        real=encode_frames(after.grid),
    )
