"""Holds a world model to branches: real steps that leave the history and are not part of it.

Each branch continues a backtest in a fork, so it is judged exactly as a live step is, and leaves no
trace on the next branch.
"""

import zlib
from base64 import b64decode, b64encode
from dataclasses import asdict, astuple, dataclass
from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np

from arc_common.processes.forks import ForkEnded, in_fork
from worldmodel.backtest import Backtester
from worldmodel.faults import ContractError, Json, describe
from worldmodel.predictions import Prediction, RealStep
from worldmodel.sandbox.wire import Message, unpack_steps
from worldmodel.sandbox.workspace import Workspace

_MISSES_KEPT = 3


class Branch(NamedTuple):
    """It leaves the history after the step `start`. Only its `unseen` steps are counted."""

    start: int
    unseen: list[bool]
    rows: list[Any]
    frames: str

    @classmethod
    def of(cls, start: int, unseen: list[bool], packed: tuple[list[Any], bytes]) -> "Branch":
        return cls(start, unseen, packed[0], b64encode(zlib.compress(packed[1])).decode())


@dataclass(frozen=True)
class BranchCounts:
    """`changed` and `claimed` count cells, and the others count steps."""

    checked: int = 0
    exact: int = 0
    unknown: int = 0
    changed: int = 0
    claimed: int = 0
    goals: int = 0
    goals_predicted: int = 0
    goals_found: int = 0

    def __add__(self, other: "BranchCounts") -> "BranchCounts":
        return BranchCounts(*map(add, astuple(self), astuple(other)))


def answer_branches(workspace: Workspace, request: Message) -> Message:
    """The counts over all branches, and the first miss of the first few that have one."""
    workspace.allow(request["seconds"], "following the branches")
    # Unknowns and rules are fitted to the history alone, so the branches teach nothing.
    backtester = Backtester(
        workspace.backtester.program, workspace.backtester.survivors[0], hindsight=True
    )
    branches = [Branch(*branch) for branch in request["branches"]]
    counts, misses = BranchCounts(), dict[int, Json]()
    for number, branch in sorted(enumerate(branches), key=lambda pair: pair[1].start):
        for step in workspace.history[backtester.position + 1 : branch.start + 1]:
            backtester.advance(step)
        try:
            own, miss, failure = in_fork(partial(_follow, backtester, branch))
        except ForkEnded:
            raise ContractError("the world model ended its own process") from None
        if failure:
            return {"failure": failure}
        counts += own
        misses |= {number: miss | {"branch": number}} if miss else {}
    first = [misses[number] for number in sorted(misses)[:_MISSES_KEPT]]
    return {"counts": asdict(counts), "mismatches": first}


def _follow(
    backtester: Backtester, branch: Branch
) -> tuple[BranchCounts, Json | None, Json | None]:
    """The counts, the first miss, and what kept the branch from being followed to its end."""
    counts, miss = BranchCounts(), None
    try:
        steps = unpack_steps(branch.rows, zlib.decompress(b64decode(branch.frames)))
        for index, step in enumerate(steps):
            backtester.advance(step)
            if branch.unseen[index] and "unknown" in backtester.verdict:
                counts += BranchCounts(unknown=1)
            if not branch.unseen[index] or not backtester.last:
                continue
            real, prediction = backtester.last
            counts += _counts(real, prediction)
            if prediction.causes and not miss:
                miss = backtester.verdict["mismatch"] | {"step": index}
                miss["error"] = prediction.rival.error
    except BaseException as error:
        return counts, miss, describe(error)
    return counts, miss, None


def _counts(real: RealStep, prediction: Prediction) -> BranchCounts:
    return BranchCounts(
        checked=1,
        exact=not prediction.causes,
        changed=int(np.count_nonzero(real.changed)) if real.counts_cells(prediction) else 0,
        claimed=prediction.claimed_count,
        goals=real.cleared,
        goals_predicted=prediction.is_goal,
        goals_found=prediction.is_goal and real.cleared,
    )
