"""Measures a world model against the real engine, on transitions that are not in its history."""

import zlib
from base64 import b64decode
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import orjson

from arc_common.errors import BadInput
from arc_games.catalogue import GameSource
from arc_schema.analysis.branching import Brancher, PlayedBranch
from arc_schema.analysis.local_sandboxes import local_sandboxes
from configs.schema import SandboxSettings
from events.actions import Action
from events.backtests import Backtest
from events.frames import encode_frames
from events.types import Step
from events.values import ActionField, Value
from worldmodel.branches import Branch, script
from worldmodel.contract import SECONDS_PER_STEP, SIDE
from worldmodel.host.history import pack_steps
from worldmodel.host.requests import SearchRequest

MOST_UNSEEN = 10_000
_COUNTEREXAMPLES = 3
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
    packed = [Branch(each.origin.step, pack_steps(each.steps), each.unseen) for each in branches]
    # The script may go through the history twice, and has as long for a step as a backtest has.
    steps = 2 * len(timeline) + sum(len(branch.steps) for branch in branches)
    seconds = settings.python_seconds + settings.seconds + SECONDS_PER_STEP * steps
    allowing = settings.model_copy(update={"python_seconds": seconds})
    async with local_sandboxes(source, timeline, allowing) as client:

        async def run(code: str) -> str:
            printout = await client.run_python(code)
            if printout.error:
                raise BadInput(f"the world model fails on unseen states: {printout.error.message}")
            return printout.output

        async def read(expression: str) -> Any:
            """A script's output has room for one grid, so each value is asked for by itself."""
            printed = await run(f"import json\nprint(json.dumps({expression}))")
            # Loading the world model may have printed something first.
            return orjson.loads(printed.splitlines()[-1])

        await run(script(source, packed))
        counts = Counter[str](await read("counts"))
        misses = [await read(f"misses[{n}:{n + 1}]") for n in range(_COUNTEREXAMPLES)]
    examples = [_counterexample(branches[miss["branch"]], miss) for miss in chain(*misses)]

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


def _counterexample(branch: PlayedBranch, miss: Any) -> Counterexample:
    index = miss["index"]
    before, after = [branch.origin, *branch.steps][index : index + 2]
    cells = np.frombuffer(zlib.decompress(b64decode(miss["predicted"])), np.int8)
    return Counterexample(
        start=branch.origin.step,
        level=branch.origin.level,
        actions=tuple(step.action for step in branch.steps[: index + 1]),
        causes=miss["causes"],
        before=encode_frames(before.grid),
        predicted=encode_frames(cells.reshape(SIDE, SIDE)) if cells.size else b"",
        real=encode_frames(after.grid),
    )
