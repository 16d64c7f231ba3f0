"""The answer to a commit, which is written once its queue has been played."""

from arc_agent.text import backtests, grids, searches, steps
from arc_agent.text.code import code_error
from arc_agent.tools.definition import (
    ToolResult,
)
from events.actions import RESET
from events.episode import Episode
from events.folds.commits import Queue
from events.types import (
    FrameObserved,
)

_STEPS_TOLD = 12
_WHY_STOPPED = {
    "miss": "a misprediction",
    "level": "the level was cleared",
    "death": "game over",
    "reset": "RESET",
    "unclaimed": "cells changed, and none of them was predicted",
    "uncertified": "the model is no longer certified",
    "plan_fails": "with what is now known, the rest of the plan misses its goal",
    "gap": "a frame was lost",
}


def commit_result(episode: Episode, queue: Queue, limit: str | None) -> ToolResult:
    """What happened in the game comes first, and the world model's own errors come after."""
    numbers = range(queue.first_step, episode.steps + 1)
    lines = [_headline(episode, queue, len(numbers), limit), *_steps(episode, numbers)]
    checks = [check for number in numbers if (check := episode.verdicts[number].check)]
    misses = [check.mismatch for check in checks if check.mismatch]
    lines += [steps.miss(episode, mismatch) for mismatch in misses[:2]]
    lines += [f"{len(misses) - 2} more misses: see run_backtest."] if len(misses) > 2 else []
    now = episode.now
    plain = (
        isinstance(now, FrameObserved)
        and now.action != RESET
        and episode.level_began_at_step < now.step
    )
    if numbers and plain and not misses and not _predicted(episode, now.step):
        lines.append(steps.close_up(episode))
    if narrowed := {name: left for check in checks for name, left in check.pruned.items()}:
        lines.append(f"Unknowns narrowed: {backtests.unknowns(narrowed)}")
    if queue.rest and queue.stop not in ("level", "death") and not limit:
        lines.append(f'Unplayed (plan "rest"): {searches.written(queue.rest[:40])}')
    lines.append(steps.status(episode))
    new_level = bool(numbers) and episode.level_began_at_step == episode.steps and not episode.won
    if new_level:
        lines += [steps.new_colours(episode), steps.present_frame(episode)]
    lines += [code_error(check.error) for check in checks if check.error][:2]
    seen = new_level and isinstance(episode.now, FrameObserved)
    return ToolResult(
        "\n".join(filter(None, lines)),
        is_error=not numbers,
        image=grids.png(episode.grid_at(episode.steps)) if seen else b"",
    )


def _headline(episode: Episode, queue: Queue, played: int, limit: str | None) -> str:
    total = len(queue.commit.actions)
    text = f"Ran {played} of {total}"
    if queue.stop == "refused" and episode.refusal:
        return f"{text}. The next was not played: {episode.refusal.reason}."
    if played < total:
        return f"{text}; stopped: {_WHY_STOPPED.get(queue.stop or '', limit)}."
    predicted = all(_predicted(episode, n) for n in range(queue.first_step, episode.steps + 1))
    return f"{text}, as predicted." if predicted else f"{text}."


def _predicted(episode: Episode, number: int) -> bool:
    verdict = episode.verdicts[number]
    claimed = verdict.check is not None and verdict.check.checked and verdict.stop != "unclaimed"
    return claimed and not verdict.missed


def _steps(episode: Episode, numbers: range) -> list[str]:
    """Steps that went as predicted hold no news, so of those only the last is told."""
    told = [n for n in numbers if n == numbers[-1] or not _predicted(episode, n)]
    skipped = ["(earlier steps: read_history)"] if len(told) > _STEPS_TOLD else []
    most = 10 if len(told) == 1 else 5
    return skipped + [steps.step_line(episode, number, most) for number in told[-_STEPS_TOLD:]]
