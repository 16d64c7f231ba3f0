"""Holds a world model to branches: real steps that leave the history and are not part of it.

This runs as a script in a sandbox. Each branch continues a backtest in a fork, so it is judged
exactly as a live step is, and leaves no trace on the next branch.
"""

import io
import os
import pickle
import zlib
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import partial
from multiprocessing.connection import Pipe
from typing import Any, NamedTuple

import numpy as np

from worldmodel.backtest import RAISED, Backtester
from worldmodel.contract import DecodedStep
from worldmodel.faults import ContractError, Json, describe
from worldmodel.loading import Program
from worldmodel.rivals import Rival
from worldmodel.sandbox.wire import unpack_steps


class Branch(NamedTuple):
    """It leaves the history after the step `start`. Only its `unseen` steps are counted."""

    start: int
    packed_steps: tuple[list[Any], bytes]
    unseen: list[bool]


def script(source: str, branches: Sequence[Branch]) -> str:
    """Code for a sandbox that holds the history. It sets the variables `counts` and `misses`."""
    packed = b64encode(zlib.compress(pickle.dumps((source, branches)))).decode()
    return f"from {__name__} import judge\ncounts, misses = judge(timeline, {packed!r})"


def judge(history: Sequence[DecodedStep], packed: str) -> tuple[Counter[str], list[Json]]:
    """Counts over all the branches, and the first miss of each branch that has one."""
    source, branches = pickle.loads(zlib.decompress(b64decode(packed)))
    with redirect_stdout(io.StringIO()):
        return _judge(Program(source), history, branches)


def _judge(
    program: Program, history: Sequence[DecodedStep], branches: Sequence[Branch]
) -> tuple[Counter[str], list[Json]]:
    fitted, backtester = _fitted(program, history), Backtester(program)
    counts, misses = Counter[str](), list[Json]()
    for number, branch in sorted(enumerate(branches), key=lambda pair: pair[1].start):
        for step in history[backtester.position + 1 : branch.start + 1]:
            backtester.advance(step)
        own, miss = _in_fork(partial(_follow, backtester, fitted, history[branch.start], branch))
        counts += own
        if miss:
            misses.append(miss | {"branch": number})
    return counts, sorted(misses, key=lambda miss: miss["branch"])


def _fitted(program: Program, history: Sequence[DecodedStep]) -> Rival:
    """The unknowns are fitted to the history alone, so the branches teach the model nothing."""
    backtester = Backtester(program)
    if len(backtester.survivors) > 1:
        for step in history:
            backtester.advance(step)
    return backtester.survivors[0]


def _follow(
    backtester: Backtester, fitted: Rival, before: DecodedStep, branch: Branch
) -> tuple[Counter[str], Json | None]:
    values = fitted.overall | fitted.earlier_levels.get(before.level, fitted.per_level)
    rival = max(backtester.survivors, key=lambda rival: rival.values == values)
    backtester.survivors = [rival]
    counts, miss = Counter[str](), None
    for index, step in enumerate(unpack_steps(*branch.packed_steps)):
        claimed_before, cleared = rival.claimed, step.level > before.level
        changed = np.asarray(step.grid != before.grid)
        backtester.advance(step)
        before = step
        if not branch.unseen[index] or not backtester.verdict.get("checked"):
            continue
        mismatch = backtester.verdict.get("mismatch", {})
        causes = mismatch.get("causes", [])
        raised = RAISED in causes
        goal = not raised and cleared != any("is_goal" in cause for cause in causes)
        counts.update(checked=1, exact=not causes, goals=cleared)
        counts.update(goals_predicted=goal, goals_found=goal and cleared)
        if not cleared and not step.dead:
            # As in a backtest, bars count neither for nor against a world model on the board.
            changed &= ~backtester.reader.bars.mask if backtester.reader else True
            counts.update(changed=int(changed.sum()), claimed=rival.claimed - claimed_before)
        if causes and not miss:
            if raised and rival.error:
                causes = ["the model raised {message}, on line {line}".format(**rival.error)]
            grid = zlib.compress(bytes.fromhex(mismatch.get("predicted", "")))
            miss = {"index": index, "causes": causes, "predicted": b64encode(grid).decode()}
    return counts, miss


def _in_fork[Result](work: Callable[[], Result]) -> Result:
    answers, answering = Pipe(duplex=False)
    if (pid := os.fork()) == 0:
        try:
            answering.send((work(), None))
        except BaseException as error:
            answering.send((None, describe(error)))
        finally:
            os._exit(0)
    answering.close()
    result: Result
    try:
        result, failure = answers.recv()
    except EOFError:
        raise ContractError("the world model ended its own process") from None
    finally:
        answers.close()
        os.waitpid(pid, 0)
    if failure:
        raise ContractError(failure["message"], failure["line"])
    return result
