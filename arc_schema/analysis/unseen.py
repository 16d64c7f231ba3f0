"""Measures a world model against the real engine, on transitions that are not in its history."""

from collections.abc import Sequence

from arc_common.errors import BadInput
from arc_games.catalogue import GameSource
from arc_schema.analysis.branching import Brancher, PlayedBranch
from arc_schema.analysis.local_sandboxes import ModelCode, local_sandboxes
from configs.schema import SandboxSettings
from events.actions import Action
from events.backtests import Backtest, Mismatch
from events.frames import encode_frames
from events.types import Step
from events.values import ActionField, CodeError, Value
from worldmodel.contract import SECONDS_PER_STEP
from worldmodel.host.history import HistoryUpdate, pack_steps
from worldmodel.host.pool import SandboxPool
from worldmodel.host.requests import SearchRequest
from worldmodel.host.results import read_result
from worldmodel.sandbox.branches import Branch, BranchCounts

MOST_UNSEEN = 10_000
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
    """A share is None where nothing was checked, no goal was predicted, or none was reached.

    The `unknown` transitions, which the world model did not predict, are not among the `checked`.
    """

    checked: int
    unknown: int = 0
    exact: int
    exact_share: float | None
    claimed: float | None
    goals: int
    goals_predicted: int
    goal_precision: float | None
    goal_recall: float | None
    counterexamples: tuple[Counterexample, ...]


class UnseenBacktest(Backtest):
    unseen: Unseen


class _BranchMiss(Mismatch):
    """`step` counts from the start of its branch."""

    branch: int
    error: CodeError | None


class _Judged(Value):
    counts: BranchCounts
    mismatches: tuple[_BranchMiss, ...]


async def measure_unseen(
    code: ModelCode,
    timeline: list[Step],
    game: GameSource,
    settings: SandboxSettings,
    count: int,
    seed: int,
) -> Unseen:
    """The world model's code sees frames in its sandbox, and never the game."""

    async def plan(history: list[Step]) -> Sequence[Action]:
        async with local_sandboxes(code, history, settings) as client:
            return (await client.search(_SEARCH)).plan

    branches = await Brancher(game, timeline, plan, seed).branches(count)
    found = await _judge(code, timeline, branches, settings)
    counts = found.counts
    claimed = _share(counts.claimed, counts.changed)
    return Unseen(
        checked=counts.checked,
        unknown=counts.unknown,
        exact=counts.exact,
        exact_share=_share(counts.exact, counts.checked),
        claimed=1.0 if claimed is None and counts.checked else claimed,
        goals=counts.goals,
        goals_predicted=counts.goals_predicted,
        goal_precision=_share(counts.goals_found, counts.goals_predicted),
        goal_recall=_share(counts.goals_found, counts.goals),
        counterexamples=tuple(_counterexample(branches[m.branch], m) for m in found.mismatches),
    )


async def _judge(
    code: ModelCode, timeline: list[Step], branches: list[PlayedBranch], settings: SandboxSettings
) -> _Judged:
    packed = [Branch.of(each.origin.step, each.unseen, pack_steps(each.steps)) for each in branches]
    steps = len(timeline) + sum(len(branch.steps) for branch in branches)
    seconds = settings.python_seconds + settings.seconds + SECONDS_PER_STEP * steps
    request = {"operation": "branches", "branches": packed, "seconds": seconds}
    request["helpers"] = code.helpers
    pool = SandboxPool(settings, 1)
    try:
        update = HistoryUpdate("unseen", 1, code.source, 0, timeline, world=code.world)
        found = read_result(_Judged, await pool.ask(update, request, seconds) or {})
    finally:
        await pool.close()
    if isinstance(found, CodeError):
        raise BadInput(f"the world model fails on unseen states: {found.message}")
    return found


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _counterexample(branch: PlayedBranch, miss: _BranchMiss) -> Counterexample:
    before, after = [branch.origin, *branch.steps][miss.step : miss.step + 2]
    raised = miss.error and (f"the model raised {miss.error.message}, on line {miss.error.line}",)
    return Counterexample(
        start=branch.origin.step,
        level=branch.origin.level,
        actions=tuple(step.action for step in branch.steps[: miss.step + 1]),
        causes=raised or miss.causes,
        before=encode_frames(before.grid),
        predicted=miss.predicted,
        real=encode_frames(after.grid),
    )
