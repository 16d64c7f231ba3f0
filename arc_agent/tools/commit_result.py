"""The answer to a commit, which is written once its queue has been played."""

import numpy as np

from arc_agent.readings import BoardView, StepReading, StepReadings
from arc_agent.text import animations, backtests, boards, grids, searches, steps
from arc_agent.text.code import code_error
from arc_agent.tools.definition import ToolResult
from events.actions import RESET
from events.backtests import EXPECTATION_FAILED, Check, Mismatch
from events.episode import Episode
from events.folds.commits import Queue
from events.types import FrameObserved
from worldmodel.backtest import MIN_CLAIMED, UNCLAIMED_KEPT

# Of more steps than this, or of more characters, the first are left to read_history.
_STEPS_TOLD, _STEP_CHARACTERS, _BAR_NEWS_TOLD = 80, 6000, 12
# A change of more pixels than this, or of more letters, comes with the whole board.
_MANY_PIXELS, _MANY_LETTERS = 800, 30
# A board of tiles this large has at most 16 rows, so it is cheap to show after a queue or a miss.
_LARGE_TILE = 4
_WHY_STOPPED = {
    "miss": "a misprediction",
    "level": "the level was cleared",
    "death": "game over",
    "life": "a life was lost",
    "reset": "RESET",
    "unchecked": "the step could not be checked",
    "unclaimed": "cells changed, and none of them was predicted",
    "uncertified": "the model is no longer certified",
    "plan_fails": "with what is now known, the rest of the plan misses its goal",
    "gap": "a frame was lost",
}


def board_since(episode: Episode, queue: Queue) -> int:
    """The step from which the answer's board tells new letters. A new level has all of its own."""
    return 0 if episode.level_began_at_step >= queue.first_step else queue.first_step


def commit_result(
    episode: Episode, queue: Queue, readings: StepReadings, board: BoardView, limit: str | None
) -> ToolResult:
    """What happened in the game comes first, and the world model's own errors come after.

    `readings` are those of the queue's steps, and of the step before them.
    """
    numbers = range(queue.first_step, episode.steps + 1)
    plain = [readings[number] for number in numbers if _is_plain(episode, number)]
    unclaimed = [reading.step for reading in plain if _changed_under_a_mask(episode, reading)]
    checks = [check for number in numbers if (check := episode.verdicts[number].check)]
    life_lost = bool(numbers) and readings[episode.steps].life_lost
    lines = [queue.commit.preface, _headline(episode, queue, len(numbers), life_lost, limit)]
    lines += _steps(episode, numbers, unclaimed, readings)
    if numbers and not _predicted(episode, numbers[-1]):
        lines.append(animations.brief_animation(episode))
    lines += [f"At #{r.step} {news}." for r in plain for news in r.bar_news][-_BAR_NEWS_TOLD:]
    if checks and episode.loaded and life_lost:
        lines.append("Search avoids a lost life only where is_dead is true.")
    lines += _misses(episode, numbers, [] if queue.commit.probe else checks, readings)
    if queue.commit.probe and any(check.mismatch for check in checks):
        lines.append("The model does not explain all of these steps yet.")
    lines += [*_lessons(checks), queue.commit.warnings]
    if queue.rest and queue.stop not in ("level", "death") and not limit:
        lines.append(f'Unplayed (plan "rest"): {searches.written(queue.rest[:40])}')
    ending, with_image = _ending(episode, numbers, readings, board)
    lines += [*ending, *_unchecked(episode, numbers)]
    lines += [code_error(check.error) for check in checks if check.error][:2]
    with_image &= isinstance(episode.now, FrameObserved)
    return ToolResult(
        "\n".join(filter(None, lines)),
        is_error=not numbers,
        image=grids.png(episode.grid_at(episode.steps)) if with_image else b"",
    )


def _headline(
    episode: Episode, queue: Queue, played: int, life_lost: bool, limit: str | None
) -> str:
    total = len(queue.commit.actions)
    text = f"Ran {played} of {total}"
    if queue.stop == "refused" and episode.refusal:
        return f"{text}. The next was not played: {episode.refusal.reason}."
    if life_lost:
        return f"{text}{'; stopped:' if played < total else ', and'} {_WHY_STOPPED['life']}."
    if played < total:
        check = episode.verdicts[episode.steps].check if played else None
        if check and check.mismatch and EXPECTATION_FAILED in check.mismatch.causes:
            return f"{text}; stopped: {EXPECTATION_FAILED}."
        return f"{text}; stopped: {_WHY_STOPPED.get(queue.stop or '', limit)}."
    predicted = all(_predicted(episode, n) for n in range(queue.first_step, episode.steps + 1))
    return f"{text}, as predicted." if predicted else f"{text}."


def _predicted(episode: Episode, number: int) -> bool:
    verdict = episode.verdicts[number]
    claimed = verdict.check is not None and verdict.check.checked and verdict.stop != "unclaimed"
    return claimed and not verdict.missed and not verdict.probed


def _is_plain(episode: Episode, number: int) -> bool:
    """Whether a step has a frame that can be compared with the one before it."""
    step = episode.timeline[number]
    same_level = step.level == episode.timeline[number - 1].level and step.state != "WIN"
    return isinstance(step, FrameObserved) and step.action != RESET and same_level


def _changed_under_a_mask(episode: Episode, reading: StepReading) -> bool:
    """Whether a step went as predicted, and yet more than the bars changed unclaimed."""
    check = episode.verdicts[reading.step].check
    if not check or not _predicted(episode, reading.step):
        return False
    cells = list(check.unclaimed)
    return len(cells) >= UNCLAIMED_KEPT or not reading.bar_mask.flat[cells].all()


def _steps(
    episode: Episode, numbers: range, unclaimed: list[int], readings: StepReadings
) -> list[str]:
    """Steps that went wholly as predicted hold no news, so of those only the last is told."""
    told = [n for n in numbers if n == numbers[-1] or n in unclaimed or not _predicted(episode, n)]
    most = 10 if len(told) == 1 else 5 if len(told) <= 20 else 3
    lines = list[str]()
    while told and len(lines) < _STEPS_TOLD and sum(map(len, lines)) < _STEP_CHARACTERS:
        lines.insert(0, steps.step_line(episode, readings[told.pop()], most))
    if told:
        lines.insert(0, f"(#{told[0]}-{told[-1]}: read_history with first={told[0]})")
    if unclaimed:
        lines.append(f"Unclaimed cells changed at #{backtests.ranges(tuple(unclaimed))}.")
    return lines


def _misses(
    episode: Episode, numbers: range, checks: list[Check], readings: StepReadings
) -> list[str]:
    """A miss leaves the model's state wrong, so the misses that follow it are not shown."""
    misses = [check.mismatch for check in checks if check.mismatch]
    fresh = [miss for miss in misses if not _follows_a_miss(episode, miss, readings)]
    lines = [steps.miss(episode, miss) for miss in fresh[:2]]
    if len(fresh) > 2:
        lines.append(f"{len(fresh) - 2} more misses: see run_backtest.")
    if stale := tuple(miss.step for miss in misses if miss not in fresh):
        lines.append(
            f"The model is still wrong at #{backtests.ranges(stale)}, after an earlier miss: "
            "see run_backtest."
        )
    if fresh or not numbers or not _is_plain(episode, numbers[-1]):
        return lines
    if _predicted(episode, numbers[-1]):
        return lines
    return [steps.close_up(episode, readings[episode.steps]), *lines]


def _follows_a_miss(episode: Episode, miss: Mismatch, readings: StepReadings) -> bool:
    """Whether the present model also missed the step before, with no fresh start between them."""
    number, report = miss.step - 1, episode.backtest
    if EXPECTATION_FAILED in miss.causes or not report or number < 1:
        return False
    if not _is_plain(episode, number) or readings[number].life_lost:
        return False
    if number <= episode.backtested_at:
        return number in report.wrong
    check = episode.verdicts[number].check
    return bool(check and check.mismatch and EXPECTATION_FAILED not in check.mismatch.causes)


def _unchecked(episode: Episode, numbers: range) -> list[str]:
    """The error that follows gives the cause."""
    return [
        f"The model's check of #{number} did not finish, which is no miss. The model is set aside "
        "until run_backtest or write_code loads it again."
        for number in numbers
        if (check := episode.verdicts[number].check) and check.error and not check.loaded
    ]


def _lessons(checks: list[Check]) -> list[str]:
    lines = [backtests.new_looks([look for check in checks for look in check.new_looks])]
    if narrowed := {name: left for check in checks for name, left in check.pruned.items()}:
        lines.append(f"Unknowns narrowed: {backtests.unknowns(narrowed)}")
    last = checks[-1] if checks else Check(loaded=False)
    too_few = last.loaded and not last.certified and last.share < MIN_CLAIMED
    if too_few and not any(check.mismatch for check in checks):
        lines.append(f"The model is not certified: it has {backtests.share(last.share)}.")
    return lines


def _ending(
    episode: Episode, numbers: range, readings: StepReadings, board: BoardView
) -> tuple[list[str], bool]:
    """The net change and where the game stands, and whether an image should go with them."""
    if not numbers or episode.won:
        return [steps.status(episode)], False
    status = f"{steps.status(episode)} {board.bar_readings}".rstrip()
    if episode.level_began_at_step >= numbers[0]:
        frame = steps.present_frame(episode)
        return [status, steps.new_colours(episode), board.text, frame], True
    letters = board.changed_letters
    # On large tiles the letters tell the net change better than the pixels do.
    by_letters = bool(letters) and board.tile_size >= _LARGE_TILE
    is_queue = len(numbers) > 1
    by_pixels = is_queue and not by_letters
    lines = [steps.net_change(episode, numbers[0] - 1, readings)] if by_pixels else []
    pixels = episode.grid_at(numbers[0] - 1) != episode.grid_at(episode.steps)
    if len(letters) > _MANY_LETTERS or np.count_nonzero(pixels) > _MANY_PIXELS:
        return [*lines, board.text, status], True
    head = f"Net change since #{numbers[0] - 1}" if is_queue and by_letters else "On the board"
    lines.append(boards.letter_changes(letters, head))
    if by_letters and (is_queue or episode.verdicts[numbers[-1]].missed):
        lines.append(board.rows)
    return [*lines, *board.new_letters, status], False
