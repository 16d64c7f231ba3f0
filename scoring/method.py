"""How much of a play followed the method of predicting an action before sending it."""

from events.actions import RESET_ID
from events.folds.commits import Commits


def method_shares(episode: Commits) -> tuple[float, float] | tuple[None, None]:
    """The share of actions sent with a prediction, and of those sent without one, singly or in a
    probe.

    A play with no commits, such as an imported recording, does not tell.
    """
    if not episode.commit_sizes or not episode.steps:
        return None, None
    predicted = {
        step
        for step, verdict in episode.verdicts.items()
        if verdict.check
        and not verdict.probed
        and (verdict.check.mismatch or (verdict.check.checked and verdict.stop != "unclaimed"))
    }
    alone = {step for step, size in episode.commit_sizes.items() if size == 1}
    alone |= {step for step, verdict in episode.verdicts.items() if verdict.probed}
    single = sum(
        step <= episode.steps and episode.timeline[step].action.id != RESET_ID
        for step in alone - predicted
    )
    return len(predicted) / episode.steps, single / episode.steps
