"""Sets arms against each other. The game is the unit, so a game's trials are averaged first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean

from pydantic import BaseModel

from events.values import BaselineKind
from scoring.attempts import total_cost
from scoring.games import GameResult, by_game
from scoring.grouping import grouped, listed
from scoring.intervals import estimate
from scoring.metric import RHAE
from scoring.notes import caveats, weakest_kind
from scoring.results import RunResult
from scoring.rhae import Rules
from scoring.settings import differing, settings_notes, values_by_name

_FEW_GAMES = 8


class Arm(BaseModel, frozen=True):
    """An arm's mean over its finished games, with the 95% interval. Totals cover the same games."""

    name: str
    mean: float | None
    low: float | None
    high: float | None
    n: int
    """The number of games in the mean."""
    finished: int
    unfinished: int
    levels_completed: int
    levels: int
    actions: int
    tool_calls: int
    tokens: int
    cost: float | None
    at_least: float | None
    """The mean over all its games, if the unfinished ones gain nothing more."""
    at_most: float | None
    """The same, if they all reach the highest score."""
    scores: dict[str, float]
    """Each game's mean over its finished trials."""


class Pair(BaseModel, frozen=True):
    """`difference` is b minus a, over the `n` games that have a score in both."""

    a: str
    b: str
    difference: float | None
    low: float | None
    high: float | None
    n: int
    verdict: str
    differences: dict[str, float]
    """Each of those games' own difference."""


class Comparison(BaseModel, frozen=True):
    """`settings` holds those that differ: for each, its values and the arms that had each value."""

    arms: list[Arm]
    pairs: list[Pair]
    plays: list[GameResult]
    settings: dict[str, dict[str, list[str]]]
    rules: Rules
    not_human: bool
    """Whether some scores are against baselines that are not known to be human."""
    baseline_kind: BaselineKind
    """`reference` if any baseline is, else `given` if any is, else `human`."""
    notes: list[str]


def compare_results(runs: Sequence[RunResult], rules: Rules = "current") -> Comparison:
    """Each run is one trial of its arm."""
    by_arm = grouped(runs, lambda run: run.arm)
    games = {arm: [game for run in by_arm[arm] for game in run.games()] for arm in by_arm}
    plays = [game for of_arm in games.values() for game in of_arm]
    settings = {
        arm: values_by_name(setting for run in trials for setting in run.settings)
        for arm, trials in by_arm.items()
    }
    arms = [_arm(name, games[name]) for name in by_arm]
    unlike = {
        (a.name, b.name): _unlike_games([*games[a.name], *games[b.name]])
        for a, b in combinations(arms, 2)
    }
    kind = weakest_kind(play.baseline_kind for play in plays)
    return Comparison(
        arms=arms,
        pairs=[_pair(a, b, unlike[a.name, b.name]) for a, b in combinations(arms, 2)],
        plays=plays,
        settings=differing(settings),
        rules=rules,
        not_human=kind != "human",
        baseline_kind=kind,
        notes=[
            *_unfinished_notes(runs, plays),
            *(
                f"Not paired between {a} and {b}, as the game's source differs: {listed(keys)}."
                for (a, b), keys in unlike.items()
                if keys
            ),
            *_sample_notes(arms, runs),
            *settings_notes(settings),
            *caveats([attempt for run in runs for attempt in run.attempts]),
        ],
    )


def _means(
    games: Iterable[GameResult], score: Callable[[GameResult], float | None]
) -> dict[str, float]:
    known = [(game.pairing_key, value) for game in games if (value := score(game)) is not None]
    groups = grouped(sorted(known), lambda item: item[0])
    return {key: fmean(value for _, value in group) for key, group in groups.items()}


def _arm(name: str, games: list[GameResult]) -> Arm:
    finished = [game for game in games if game.finished]
    scores = _means(games, lambda game: game.score)
    mean = low = high = None
    if scores:
        mean, low, high = estimate([*scores.values()], RHAE.lowest, RHAE.highest)
    # A trial that has not begun cannot tell that a game has no baselines, but another trial can.
    unscored = {game.pairing_key for game in games if game.score_so_far is None} - scores.keys()
    scored = [game for game in games if game.pairing_key not in unscored]
    least = _means(scored, lambda game: game.score_so_far).values()
    most = _means(scored, lambda game: game.score_at_most).values()
    return Arm(
        name=name,
        mean=mean,
        low=low,
        high=high,
        n=len(scores),
        finished=len(finished),
        unfinished=len(games) - len(finished),
        levels_completed=sum(game.levels_completed for game in finished),
        levels=sum(max(game.levels, game.levels_completed) for game in finished),
        actions=sum(game.actions for game in finished),
        tool_calls=sum(game.tool_calls for game in finished),
        tokens=sum(game.tokens for game in finished),
        cost=total_cost(finished),
        at_least=fmean(least) if least else None,
        at_most=fmean(most) if most else None,
        scores=scores,
    )


def _unlike_games(games: Iterable[GameResult]) -> set[str]:
    """The keys that stand for more than one source. A log with no digest agrees with any."""
    groups = grouped((game for game in games if game.digest), lambda game: game.pairing_key)
    return {key for key, group in groups.items() if len({game.digest for game in group}) > 1}


def _pair(a: Arm, b: Arm, unlike: set[str]) -> Pair:
    paired = sorted((a.scores.keys() & b.scores.keys()) - unlike)
    differences = {key: b.scores[key] - a.scores[key] for key in paired}
    mean = low = high = None
    verdict = "no game has a score in both"
    if differences:
        mean, low, high = estimate([*differences.values()], -RHAE.span, RHAE.span)
        higher = b.name if low > 0 else a.name
        verdict = "cannot be told from zero" if low <= 0 <= high else f"{higher} scores higher"
    return Pair(
        a=a.name,
        b=b.name,
        difference=mean,
        low=low,
        high=high,
        n=len(differences),
        verdict=verdict,
        differences=differences,
    )


def _unfinished_notes(runs: Sequence[RunResult], plays: list[GameResult]) -> Iterator[str]:
    names = {(run.arm, run.trial): run.name for run in runs}
    unfinished = [play for play in plays if not play.finished]
    for run, group in grouped(unfinished, lambda play: names[play.arm, play.trial]).items():
        for status, games in grouped(group, lambda play: play.status).items():
            ids = listed(game.game_id for game in games)
            yield f"Unfinished and left out, in {run} ({status}): {ids}."
    if cost := sum(play.cost or 0.0 for play in unfinished):
        yield f"The unfinished games cost a further ${cost:,.2f}."
    yield from (f"{run.name}: {run.damage}." for run in runs if run.damage)


def _sample_notes(arms: list[Arm], runs: Sequence[RunResult]) -> Iterator[str]:
    if len({tuple(arm.scores) for arm in arms if arm.scores}) > 1:
        yield "The arms' means cover different games, so go by the paired differences."
    if 0 < max(arm.n for arm in arms) < _FEW_GAMES:
        yield f"With fewer than {_FEW_GAMES} games the intervals are rough. Add games, not trials."
    if len(arms) > 2:
        yield "Each interval stands alone, so among many pairs one may exclude zero by chance."
    scored = by_game(attempt for run in runs for attempt in run.attempts if attempt.level_scores)
    unlike = [game for game, found in scored.items() if len({(*a.baselines,) for a in found}) > 1]
    if unlike:
        yield f"The runs have different baselines, which --baselines replaces: {listed(unlike)}."
    if repeated := {run.arm for run in runs if any(a.origin == "retry" for a in run.attempts)}:
        yield (
            f"Some games had several attempts, in {listed(repeated)}. The best counts, "
            "but never one that `retry` replaced."
        )
