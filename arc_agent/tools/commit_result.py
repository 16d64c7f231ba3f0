"""The answer to a commit, which is written once its queue has been played."""

from arc_agent.history_index import HistoryIndex
from arc_agent.readings import BoardView, StepReading, StepReadings
from arc_agent.text import animations, backtests, pixel_steps, present, searches, signals, steps
from arc_agent.text.code import code_error
from arc_agent.text.misses import by_learned_rules, miss
from arc_agent.text.outcomes import outcome
from arc_agent.text.sizes import sizes_of
from arc_agent.tools.definition import ToolResult
from events.actions import RESET
from events.backtests import EXPECTATION_FAILED, Check, Mismatch
from events.episode import Episode
from events.folds.commits import Queue
from events.types import FrameObserved
from worldmodel.backtest import MIN_CLAIMED, UNCLAIMED_KEPT

_UNPLAYED_TOLD = 40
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
    "vanished": "the moving piece vanished",
    "danger": "with what is now known, the rest of the plan is fatal",
    "time": "the time limit",
    "gap": "a frame was lost",
}


def board_since(episode: Episode, queue: Queue) -> int:
    """The step from which the answer's board tells new letters. A new level has all of its own."""
    return 0 if episode.level_began_at_step >= queue.first_step else queue.first_step


def commit_result(
    episode: Episode,
    queue: Queue,
    readings: StepReadings,
    board: BoardView,
    limit: str | None,
    index: HistoryIndex | None = None,
) -> ToolResult:
    """What happened in the game comes first, and the world model's own errors come after.

    `readings` are those of the queue's steps, and of the step before them.
    """
    index = (index or HistoryIndex()).of(episode.timeline)
    numbers = range(queue.first_step, episode.steps + 1)
    plain = [readings[number] for number in numbers if _is_plain(episode, number)]
    unclaimed = [reading.step for reading in plain if _changed_under_a_mask(episode, reading)]
    checks = [check for number in numbers if (check := episode.verdicts[number].check)]
    life_lost = bool(numbers) and readings[episode.steps].life_lost
    lines = [queue.commit.preface, _headline(episode, queue, len(numbers), life_lost, limit)]
    lines += _steps(episode, numbers, unclaimed, readings, index)
    if numbers and not _predicted(episode, numbers[-1]):
        lines.append(animations.brief_animation(episode))
    bar_news = [f"At #{r.step} {news}." for r in plain for news in r.bar_news]
    lines += bar_news[-sizes_of(episode).notices :]
    if checks and episode.loaded and life_lost:
        lines.append("Search avoids a lost life only where is_dead is true.")
    lines += _misses(episode, numbers, readings)
    if queue.commit.probe and any(check.mismatch for check in checks):
        lines.append("The model does not explain all of these steps yet.")
    lines += [*_lessons(checks), queue.commit.warnings]
    if queue.rest and queue.stop not in ("level", "death", "time") and not limit:
        rest = searches.written(queue.rest[:_UNPLAYED_TOLD], episode.world)
        cut = f" … ({len(queue.rest)} in all)" * (len(queue.rest) > _UNPLAYED_TOLD)
        lines.append(f'Unplayed (plan "rest"): {rest}{cut}')
        if queue.stop in ("miss", "unclaimed") and episode.policy.gate == "learned":
            lines.append("If that stop is harmless, commit the rest with `probe`, and it plays on.")
    ending, with_image = outcome(episode, numbers, readings, board, index)
    lines += [*ending, *_unchecked(episode, numbers)]
    lines += [code_error(check.error) for check in checks if check.error][:2]
    with_image &= isinstance(episode.now, FrameObserved)
    return ToolResult(
        "\n".join(filter(None, lines)),
        is_error=not numbers,
        image=present.image(episode) if with_image else b"",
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
    verdicts = [episode.verdicts[n] for n in range(queue.first_step, episode.steps + 1)]
    if played < total:
        why = _WHY_STOPPED.get(queue.stop or "", limit)
        if verdicts and (missed := verdicts[-1].mismatch) and EXPECTATION_FAILED in missed.causes:
            why = EXPECTATION_FAILED
        elif queue.stop == "miss" and by_learned_rules(verdicts[-1]):
            why = "a misprediction of the learned rules"
        elif episode.won:
            why = why if present.has_levels(episode) else "the game was won"
        return f"{text}; stopped: {why}."
    if not all(verdict.as_predicted for verdict in verdicts):
        return f"{text}."
    by_rules = sum(map(by_learned_rules, verdicts))
    whose = " by the learned rules" if by_rules == total else f" ({by_rules} by the learned rules)"
    return f"{text}, as predicted{whose if by_rules else ''}."


def _predicted(episode: Episode, number: int) -> bool:
    return episode.verdicts[number].as_predicted


def _is_plain(episode: Episode, number: int) -> bool:
    """Whether a step has a frame that can be compared with the one before it."""
    step = episode.timeline[number]
    same_level = step.level == episode.timeline[number - 1].level and step.state != "WIN"
    return isinstance(step, FrameObserved) and step.action != RESET and same_level


def _changed_under_a_mask(episode: Episode, reading: StepReading) -> bool:
    """Whether a step went as predicted, and yet more than the bars changed unclaimed."""
    verdict = episode.verdicts[reading.step]
    if verdict.as_predicted and verdict.rules and verdict.predicted_by == "rules":
        return verdict.rules.unclaimed
    if not (check := verdict.check) or not verdict.as_predicted:
        return False
    cells = list(check.unclaimed)
    return len(cells) >= UNCLAIMED_KEPT or not reading.bar_mask.flat[cells].all()


def _steps(
    episode: Episode,
    numbers: range,
    unclaimed: list[int],
    readings: StepReadings,
    index: HistoryIndex,
) -> list[str]:
    """Steps that went wholly as predicted hold no news, so of those only the last is told."""
    told = [
        n
        for n in numbers
        if n == numbers[-1]
        or n in unclaimed
        or not _predicted(episode, n)
        or signals.has_news(episode, n)
    ]
    sizes, lines, has_gaps = sizes_of(episode), list[str](), 1 < len(told) < len(numbers)
    most = min(sizes.changes, 10 if len(told) == 1 else 5 if len(told) <= 20 else 3)
    while told and len(lines) < sizes.steps and sum(map(len, lines)) < sizes.step_text:
        # The last step's view is shown at the end of the answer.
        with_view = bool(lines)
        lines.insert(0, steps.step_line(episode, readings[told.pop()], most, index, with_view))
    if told:
        lines.insert(0, f"(#{told[0]}-{told[-1]}: read_history with first={told[0]})")
    if unclaimed:
        lines.append(
            f"Cells that the prediction left open changed at #{backtests.ranges(tuple(unclaimed))}."
        )
    if has_gaps:
        lines.append("The steps that are not listed went as predicted.")
    return lines


def _misses(episode: Episode, numbers: range, readings: StepReadings) -> list[str]:
    """A miss leaves the model's state wrong, so the misses that follow it are not shown."""
    misses = [found for number in numbers if (found := episode.verdicts[number].mismatch)]
    fresh = [found for found in misses if not _follows_a_miss(episode, found, readings)]
    lines = [miss(episode, found) for found in fresh[:2]]
    if len(fresh) > 2:
        lines.append(f"More misses at #{backtests.ranges(tuple(m.step for m in fresh[2:]))}.")
    if stale := tuple(found.step for found in misses if found not in fresh):
        lines.append(
            f"The model is still wrong at #{backtests.ranges(stale)}, after an earlier miss: "
            "see run_backtest."
        )
    if fresh or not numbers or not _is_plain(episode, numbers[-1]):
        return lines
    if _predicted(episode, numbers[-1]):
        return lines
    return [pixel_steps.close_up(episode, readings[episode.steps]), *lines]


def _follows_a_miss(episode: Episode, found: Mismatch, readings: StepReadings) -> bool:
    """Whether the present model also missed the step before, with no fresh start between them."""
    number, report = found.step - 1, episode.backtest
    verdict = episode.verdicts[found.step]
    by_program = verdict.predicted_by == "program" and not (verdict.check and verdict.check.mended)
    if not by_program or not report or number < 1:
        return False
    if not _is_plain(episode, number) or readings[number].life_lost:
        return False
    if number <= episode.backtested_at:
        return number in report.wrong
    check = episode.verdicts[number].check
    if not check or not check.mismatch:
        return False
    return not check.mended and EXPECTATION_FAILED not in check.mismatch.causes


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
