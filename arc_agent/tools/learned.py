"""What a player is told of the learned rules: their gaps, their goal, and their source."""

from arc_agent.context import EpisodeContext
from arc_agent.learning import view_stayed
from arc_agent.text.backtests import ranges
from arc_agent.tools.definition import ToolError
from events.episode import Episode
from worldmodel.board.rules import CandidateGoal

_GAPS_TOLD = 2
# A gap is news again after this many steps without it.
_QUIET_STEPS = 50
# Rules that get so few of the latest steps right have misread the world, and so would their advice.
_FEWEST_JUDGED, _MOST_JUDGED, _LEAST_RIGHT = 20, 100, 0.12
_VIEW_CHANGED = "The view turned or scrolled as a whole, which the learned rules cannot follow."


async def draft_source(context: EpisodeContext) -> str:
    if not (draft := (await context.sandboxes.read_rules(with_draft=True)).draft):
        raise ToolError("no rule has been learned yet: play a few actions first")
    return draft


async def rules_text(context: EpisodeContext) -> str:
    head = "The learned rules. write_code with `draft` saves this, with any `edits`."
    return f"{head}\n```python\n{await draft_source(context)}```"


def gaps_of(episode: Episode, numbers: range) -> set[str]:
    return {rules.gap for number in numbers if (rules := episode.verdicts[number].rules)}


def earlier_gaps(episode: Episode, numbers: range) -> set[str]:
    return gaps_of(episode, range(max(numbers[0] - _QUIET_STEPS, 1), numbers[0]))


def taught_something(episode: Episode, numbers: range) -> bool:
    """Whether the rules missed a step, or met a new gap that playing can fill."""
    old = earlier_gaps(episode, numbers) | {""}
    checks = (rules for number in numbers if (rules := episode.verdicts[number].rules))
    return any(rules.mismatch or not (rules.unexplained or rules.gap in old) for rules in checks)


def rules_follow_the_game(episode: Episode) -> bool:
    numbers = range(max(episode.steps - _MOST_JUDGED, 0) + 1, episode.steps + 1)
    checks = [rules for number in numbers if (rules := episode.verdicts[number].rules)]
    right = sum(rules.predicted and not rules.mismatch for rules in checks)
    return len(checks) < _FEWEST_JUDGED or right >= _LEAST_RIGHT * len(checks)


def gap_lines(episode: Episode, numbers: range) -> list[str]:
    """Which of a queue's steps nobody predicted, and why. Later steps may have filled the gaps."""
    steps_by_gap: dict[str, list[int]] = {}
    for number in numbers:
        verdict = episode.verdicts[number]
        gap = (verdict.rules and verdict.rules.gap) or (verdict.check and verdict.check.unknown)
        if gap and not verdict.predicted_by and not verdict.probed:
            if verdict.rules and _view_changed(episode, number):
                gap = _VIEW_CHANGED
            steps_by_gap.setdefault(gap, []).append(number)
    if not steps_by_gap:
        return []
    every = tuple(sorted(number for steps in steps_by_gap.values() for number in steps))
    gaps = [f"For the rules at #{steps[0]}: {gap}" for gap, steps in steps_by_gap.items()]
    return [
        " ".join(
            [
                f"Not predicted: #{ranges(every)}.",
                *gaps[-(1 if episode.policy.small else _GAPS_TOLD) :],
            ]
        )
    ]


def _view_changed(episode: Episode, number: int) -> bool:
    before, step = episode.timeline[number - 1 : number + 1]
    grids = episode.grid_at(number - 1), episode.grid_at(number)
    return before.level == step.level and not view_stayed(*grids, episode.world)


def goal_line(goals: tuple[CandidateGoal, ...]) -> str:
    if not goals:
        return ""
    goal, *rivals = goals
    fits = f"fits {goal.wins} won level{'s' * (goal.wins > 1)}"
    also = "; or ".join(rival.description for rival in rivals[:_GAPS_TOLD])
    return f"The goal is a guess that {fits}: {goal.description}{f' (or {also})' * bool(also)}."
