"""commit_actions: the one door to the game. It opens a queue, and later tells how that went."""

import re

from actors.tools.definitions import MAX_QUEUE, CommitActions, ToolError
from actors.tools.reply import Reply
from actors.tools.scripting import BY_SCRIPT
from arc_agent.gate import may_queue
from arc_agent.text import backtests, grids, searches, steps
from arc_agent.text.code import code_error
from events.actions import RESET, Action, parse_action
from events.episode import Episode, Queue
from events.types import ActionsCommitted, FrameObserved
from events.values import Expectation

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


def commit(episode: Episode, call: CommitActions, seen_step: int) -> ActionsCommitted:
    if seen_step != episode.steps:
        raise ToolError("another commit has moved the game since this call was made")
    if (call.plan is None) == (not call.actions):
        raise ToolError('give either actions, such as ["1", "6:25,9"], or plan')
    draft = _listed(call.actions) if call.plan is None else _stored(episode, call.plan)
    actions = draft.actions[: call.first]
    held_back = draft.actions[len(actions) :]
    for action in actions:
        if reason := episode.illegality_of(action):
            raise ToolError(reason)
    if reason := episode.refusal_of(actions[0]):
        raise ToolError(reason)
    if any(expected.after > len(actions) for expected in call.expect):
        raise ToolError(f"expect: `after` runs from 1 to {len(actions)}")
    gate = episode.policy.gate
    if len(actions) > 1 and not may_queue(
        gate, episode.loaded, episode.certified, bool(call.expect)
    ):
        wanted = "a certified model" if gate == "certified" else "a model that loads, or `expect`"
        raise ToolError(f"more than one action needs {wanted}; one action is always allowed")
    expectations = tuple(Expectation.model_validate(dict(expected)) for expected in call.expect)
    return draft.model_copy(
        update={"actions": actions, "held_back": held_back, "expectations": expectations}
    )


def _listed(texts: list[str]) -> ActionsCommitted:
    actions: list[Action] = []
    for text in texts:
        written, star, times = text.replace(" ", "").partition("*")
        if star and not re.fullmatch("[1-9][0-9]{0,3}", times):
            raise ToolError(f'{text!r}: write a repeat as "4*10"')
        try:
            actions += [parse_action(written)] * int(times or 1)
        except ValueError as error:
            raise ToolError(str(error)) from None
        if len(actions) > MAX_QUEUE:
            raise ToolError(f"a commit holds at most {MAX_QUEUE} actions")
    return ActionsCommitted(actions=tuple(actions))


def _stored(episode: Episode, name: str) -> ActionsCommitted:
    if name == "rest":
        queue = episode.queue
        if not queue or not queue.rest or queue.stop in ("level", "death"):
            raise ToolError("the last commit left nothing that can still be played")
        return queue.commit.model_copy(update={"actions": queue.rest})
    named = [search for search in episode.searches if name in (search.plan_id, "latest")]
    found = named[-1] if named else None
    if not found or not found.report.plan:
        raise ToolError(f"there is no plan {name[:40]!r}: a search that succeeds stores one")
    if found.step != episode.steps:
        raise ToolError(
            f'plan {name} starts from step {found.step}, and the game has moved on: use "rest", '
            "or search again"
        )
    searched = not found.experiment and found.report.method != BY_SCRIPT
    return ActionsCommitted(
        actions=found.report.plan, plan_id=name, searched=searched, goal=found.goal
    )


def outcome(episode: Episode, queue: Queue, limit: str | None) -> Reply:
    """What really happened comes first, and the model's own failings second."""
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
    return Reply(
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
