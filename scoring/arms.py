"""An arm's result in one metric, and the difference between two arms."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from pydantic import BaseModel

from events.types import Predictor
from scoring.attempts import total_cost
from scoring.games import GameResult
from scoring.intervals import estimate
from scoring.means import Unit, means_by_key, sample_of
from scoring.metric import Scale, finite
from scoring.step_classes import StepClass


class Arm(BaseModel, frozen=True):
    """An arm's mean over its finished games of one metric, with the 95% interval.

    Totals cover the same games. An end that is missing beside a mean is unbounded.
    """

    name: str
    mean: float | None
    low: float | None
    high: float | None
    n: int
    """The number of games in the mean, or of seeds if those are the `unit`."""
    finished: int
    unfinished: int
    levels_completed: int
    levels: int
    actions: int
    tool_calls: int
    tokens: int
    cost: float | None
    at_least: float | None
    """The mean over all its games, if the unfinished ones end as low as they can."""
    at_most: float | None
    """The same, if they all reach the highest score."""
    metric: Scale
    unit: Unit
    """What the interval is taken over: `seed` if there is only one game, and else `game`."""
    predicted: dict[Predictor, int]
    """The actions that the program, the learned rules and the player's expectations predicted."""
    split: dict[StepClass, int] | None
    """Its actions by class. It is missing unless the frames of all its games were read."""
    scores: dict[str, float]
    """The mean over its finished trials, for each game and seed."""


class Pair(BaseModel, frozen=True):
    """`difference` is b minus a, over the `n` games or seeds that have a score in both."""

    a: str
    b: str
    difference: float | None
    low: float | None
    high: float | None
    n: int
    verdict: str
    metric: Scale
    unit: Unit
    differences: dict[str, float]
    """The difference for each game and seed."""


def arm_of(name: str, games: Sequence[GameResult], metric: Scale, unit: Unit) -> Arm:
    finished = [game for game in games if game.finished]
    scores = means_by_key((game.game_id, game.score) for game in games)
    mean = low = high = None
    if sample := sample_of(scores, games, unit):
        found = estimate(sample, *metric.bounds)
        mean, low, high = found.mean, finite(found.low), finite(found.high)
    # A trial that has not begun cannot tell that a game has no baselines, but another trial can.
    unscored = {game.game_id for game in games if game.score_so_far is None} - scores.keys()
    scored = [game for game in games if game.game_id not in unscored]
    splits = [game.split for game in finished if game.split]
    return Arm(
        name=name,
        mean=mean,
        low=low,
        high=high,
        n=len(sample),
        finished=len(finished),
        unfinished=len(games) - len(finished),
        levels_completed=sum(game.levels_completed for game in finished),
        levels=sum(max(game.levels, game.levels_completed) for game in finished),
        actions=sum(game.actions for game in finished),
        tool_calls=sum(game.tool_calls for game in finished),
        tokens=sum(game.tokens for game in finished),
        cost=total_cost(finished),
        at_least=_end(scored, lambda game: game.score_at_least),
        at_most=_end(scored, lambda game: game.score_at_most),
        metric=metric,
        unit=unit,
        predicted=_added(game.predicted for game in finished),
        split=_added(splits) if 0 < len(splits) == len(finished) else None,
        scores=scores,
    )


def _end(games: Sequence[GameResult], score: Callable[[GameResult], float | None]) -> float | None:
    sample = sample_of(means_by_key((game.game_id, score(game)) for game in games), games)
    return finite(fmean(sample)) if sample else None


def _added[Key](counts: Iterable[dict[Key, int]]) -> dict[Key, int]:
    total = Counter[Key]()
    for count in counts:
        total.update(count)
    return dict(total)


def pair_of(a: Arm, b: Arm, games: Sequence[GameResult], unlike: set[str]) -> Pair:
    """`unlike` are the games that are not to be paired."""
    paired = sorted((a.scores.keys() & b.scores.keys()) - unlike)
    differences = {key: b.scores[key] - a.scores[key] for key in paired}
    mean = low = high = None
    verdict = "no game has a score in both"
    if sample := sample_of(differences, games, a.unit):
        lowest, highest = a.metric.bounds
        found = estimate(sample, lowest - highest, highest - lowest, paired=True)
        mean, low, high = found.mean, finite(found.low), finite(found.high)
        higher = b.name if found.low > 0 else a.name
        unclear = found.low <= 0 <= found.high
        verdict = "cannot be told from zero" if unclear else f"{higher} scores higher"
    return Pair(
        a=a.name,
        b=b.name,
        difference=mean,
        low=low,
        high=high,
        n=len(sample),
        verdict=verdict,
        metric=a.metric,
        unit=a.unit,
        differences=differences,
    )
