"""What a reply says when the same surroundings and action have had two outcomes."""

from arc_agent.context import EpisodeContext
from arc_agent.learning import view_stayed
from arc_agent.tools.learned import earlier_gaps, gaps_of, rules_follow_the_game
from events.episode import Episode
from worldmodel.board.rules import Conflict, Unexplained
from worldmodel.board.rules.evidence import ODD
from worldmodel.board.rules.wording import saying

_EXPLANATIONS_TOLD = 4


async def open_conflicts(context: EpisodeContext, numbers: range) -> list[Conflict]:
    """The learner's conflicts, if some step of a queue has left the rules in doubt."""
    episode = context.episode
    if not (any(_in_doubt(episode, n) for n in numbers) and rules_follow_the_game(episode)):
        return []
    conflicts = (await context.sandboxes.read_rules()).conflicts
    return [conflict for conflict in conflicts if _is_plain(episode, conflict)]


def conflict_news(episode: Episode, numbers: range, conflicts: list[Conflict]) -> Conflict | None:
    """The latest that these steps raised, or else one that they first found to be unexplained."""
    old_gaps = earlier_gaps(episode, numbers)
    new_gaps = gaps_of(episode, numbers) - old_gaps
    for conflict in sorted(conflicts, key=lambda each: (not each.explanations, -each.steps[1])):
        gap, last = str(Unexplained(conflict.question)), conflict.steps[1]
        raised = last in numbers and _in_doubt(episode, last)
        if raised if conflict.explanations else gap in new_gaps or (raised and gap not in old_gaps):
            return conflict
    return None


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


def chance_lines(episode: Episode, numbers: range) -> list[str]:
    """No repair of a program can explain such a pair of steps from the frame alone."""
    checks = (episode.verdicts[number].check for number in numbers)
    return [
        f"The same frame and action gave two outcomes, at #{pair.steps[0]} and #{pair.steps[1]}. "
        "Either state is hidden, or this is chance: then return one_of(a, b) or UNKNOWN there."
        for check in checks
        if check and check.mismatch and (pair := check.two_outcomes)
    ][-1:]


def _in_doubt(episode: Episode, number: int) -> bool:
    rules = episode.verdicts[number].rules
    return rules is not None and bool(rules.mismatch or rules.gap)


def _is_plain(episode: Episode, conflict: Conflict) -> bool:
    """A step that the learner could not follow, such as a turn of the view, shows no state."""
    return saying(ODD) not in conflict.outcomes and all(
        view_stayed(episode.grid_at(step - 1), episode.grid_at(step), episode.world)
        or episode.timeline[step].level != episode.timeline[step - 1].level
        for step in conflict.steps
    )
