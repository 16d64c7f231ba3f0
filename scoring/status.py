"""Whether an attempt's score is final, and why not."""

from scoring.attempts import AttemptScore

FINISHED = ("won", "limit")


def status_of(attempt: AttemptScore, live: bool, damaged: bool) -> str:
    """The attempt's ending, or why it has none."""
    if attempt.state == "WIN":
        return "won"
    if attempt.cause == "max_cost":
        # All games share that limit, so it says nothing about how this one was played.
        return "out of money"
    if attempt.ending:
        return attempt.ending
    if damaged:
        return "damaged"
    return "not started" if not attempt.models else "in progress" if live else "stopped"
