"""The report of `score`: every attempt, the one that counts for each game, and their means."""

from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from events.run import Run
from events.values import Usage
from scoring.attempts import AttemptScore, total_cost
from scoring.attempts import score_attempt as score_attempt
from scoring.baselines import Baselines
from scoring.games import counting_attempt, rival_attempts
from scoring.means import means_by_key
from scoring.metric import Scale, in_order
from scoring.notes import caveats
from scoring.results import RunResult, result_of
from scoring.rhae import Rules


class GameScore(AttemptScore, frozen=True):
    """The attempt that counts for a game, with the score of its first beside it."""

    first_attempt_score: float | None


class MetricScore(BaseModel, frozen=True):
    """The means over the games of one metric. A game's seeds are averaged first."""

    metric: Scale
    score: float | None
    first_attempt_score: float | None


class Report(BaseModel, frozen=True):
    """`score` is best-of, so far. Games without a score are left out of both means.

    Both are missing where the games have several metrics. `metrics` has the means of each.
    """

    rules: Rules
    score: float | None
    first_attempt_score: float | None
    games: list[GameScore]
    attempts: list[AttemptScore]
    usage: Usage
    cost: float | None
    notes: list[str]
    predicted_share: float | None = None
    unpredicted_single_share: float | None = None
    metrics: list[MetricScore] = []


def report(
    runs: Iterable[Run], rules: Rules = "current", baselines: Baselines | None = None
) -> Report:
    return combine([result_of(run, rules, baselines) for run in runs], rules)


def combine(runs: Sequence[RunResult], rules: Rules) -> Report:
    """Where there are several runs, each row and each note names its own."""
    attempts: list[AttemptScore] = []
    notes: list[str] = []
    for run in runs:
        name = run.name if len(runs) > 1 and run.name else None
        attempts += [attempt.model_copy(update={"run": name}) for attempt in run.attempts]
        notes += [f"{name}: {note}" if name else note for note in _run_notes(run)]
    games = game_scores(attempts)
    metrics = [_means(metric, games) for metric in in_order(game.metric for game in games)]
    only = metrics[0] if len(metrics) == 1 else None
    return Report(
        rules=rules,
        score=only.score if only else None,
        first_attempt_score=only.first_attempt_score if only else None,
        metrics=metrics,
        games=games,
        attempts=attempts,
        usage=sum((attempt.usage for attempt in attempts), Usage()),
        cost=total_cost(attempts),
        notes=notes + caveats(attempts),
        predicted_share=_pooled([(a.predicted_share, a.actions) for a in attempts]),
        unpredicted_single_share=_pooled(
            [(a.unpredicted_single_share, a.actions) for a in attempts]
        ),
    )


def game_scores(attempts: Iterable[AttemptScore]) -> list[GameScore]:
    return [
        GameScore(
            **dict(counting_attempt(tried)),
            first_attempt_score=next((a.score for a in tried if a.origin == "first"), None),
        )
        for tried in rival_attempts(attempts)
    ]


def _run_notes(run: RunResult) -> Iterator[str]:
    yield from run.notes
    if run.damage:
        yield f"{run.damage}. These scores cover the events before it."


def _pooled(shares: Sequence[tuple[float | None, int]]) -> float | None:
    """The share of all actions, from each attempt's share and its number of actions."""
    known = [(share, actions) for share, actions in shares if share is not None]
    total = sum(actions for _, actions in known)
    return sum(share * actions for share, actions in known) / total if total else None


def _means(metric: Scale, games: Sequence[GameScore]) -> MetricScore:
    alike = [game for game in games if game.metric == metric]
    return MetricScore(
        metric=metric,
        score=_mean((game.base_id, game.score) for game in alike),
        first_attempt_score=_mean((game.base_id, game.first_attempt_score) for game in alike),
    )


def _mean(scores: Iterable[tuple[str, float | None]]) -> float | None:
    known = means_by_key(scores).values()
    return sum(known) / len(known) if known else None
