"""What a player is told of the learned rules: their gaps, their conflicts, and their source."""

from arc_agent.context import EpisodeContext
from arc_agent.text.backtests import ranges
from arc_agent.tools.definition import ToolError
from events.episode import Episode
from worldmodel.board.rules import CandidateGoal, Conflict

_GAPS_TOLD, _EXPLANATIONS_TOLD = 2, 4


async def draft_source(context: EpisodeContext) -> str:
    if not (draft := (await context.sandboxes.read_rules(with_draft=True)).draft):
        raise ToolError("no rule has been learned yet: play a few actions first")
    return draft


async def rules_text(context: EpisodeContext) -> str:
    head = "The learned rules. write_code with `draft` saves this, with any `edits`."
    return f"{head}\n```python\n{await draft_source(context)}```"


def gap_lines(episode: Episode, numbers: range) -> list[str]:
    """Which of a queue's steps nobody predicted, and why. Later steps may have filled the gaps."""
    steps_by_gap: dict[str, list[int]] = {}
    for number in numbers:
        verdict = episode.verdicts[number]
        gap = (verdict.rules and verdict.rules.gap) or (verdict.check and verdict.check.unknown)
        if gap and not verdict.predicted_by and not verdict.probed:
            steps_by_gap.setdefault(gap, []).append(number)
    if not steps_by_gap:
        return []
    every = tuple(sorted(number for steps in steps_by_gap.values() for number in steps))
    gaps = [f"Before #{steps[0]}: {gap}" for gap, steps in steps_by_gap.items()]
    return [
        " ".join(
            [
                f"Not predicted: #{ranges(every)}.",
                *gaps[-(1 if episode.policy.small else _GAPS_TOLD) :],
            ]
        )
    ]


def chance_lines(episode: Episode, numbers: range) -> list[str]:
    """No repair of a program can explain such a pair of steps from the frame alone."""
    checks = (episode.verdicts[number].check for number in numbers)
    return [
        f"The same frame and action gave two outcomes, at #{pair.steps[0]} and #{pair.steps[1]}. "
        "Either state is hidden, or this is chance: then return one_of(a, b) or UNKNOWN there."
        for check in checks
        if check and check.mismatch and (pair := check.two_outcomes)
    ][-1:]


def goal_line(goals: tuple[CandidateGoal, ...]) -> str:
    if not goals:
        return ""
    goal, *rivals = goals
    fits = f"fits {goal.wins} won level{'s' * (goal.wins > 1)}"
    also = "; or ".join(rival.description for rival in rivals[:_GAPS_TOLD])
    return f"The goal is a guess that {fits}: {goal.description}{f' (or {also})' * bool(also)}."


def conflict_lines(conflict: Conflict, small: bool) -> list[str]:
    fitting, most = conflict.explanations, 1 if small else _EXPLANATIONS_TOLD
    if not fitting:
        return [f"{conflict} No simple rule tells them apart yet: it is chance, or hidden state."]
    more = len(fitting) - most
    return [
        f"{conflict} {'These fit' if len(fitting) > 1 else 'This fits'}:",
        *(f"- {explanation}" for explanation in fitting[:most]),
        *[f"- And {more} more."] * (more > 0),
    ]
