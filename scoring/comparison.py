"""Sets arms against each other. The game is the unit, so a game's trials are averaged first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean

from pydantic import BaseModel

from scoring.intervals import estimate
from scoring.notes import caveats
from scoring.plays import Play, Trial
from scoring.report import total_cost
from scoring.rhae import Rules
from scoring.settings import Setting

_FEW_GAMES, _MOST_NAMED = 8, 30


class Arm(BaseModel, frozen=True):
    """`n` counts the games in the mean, and `scores` has them. Totals cover `finished` plays."""

    name: str
    mean: float | None
    low: float | None
    high: float | None
    n: int
    finished: int
    unfinished: int
    levels_completed: int
    levels: int
    actions: int
    tool_calls: int
    tokens: int
    cost: float | None
    scores: dict[str, float]


class Pair(BaseModel, frozen=True):
    """`difference` is b minus a, over the `n` games that have a score in both."""

    a: str
    b: str
    difference: float | None
    low: float | None
    high: float | None
    n: int
    verdict: str


class Comparison(BaseModel, frozen=True):
    """`settings` holds those that differ: for each, its values and the arms that had each value.

    `not_human` says that some scores are against reference values.
    """

    arms: list[Arm]
    pairs: list[Pair]
    plays: list[Play]
    settings: dict[str, dict[str, list[str]]]
    rules: Rules
    not_human: bool
    notes: list[str]


def compare_trials(trials: Sequence[Trial], rules: Rules = "current") -> Comparison:
    plays = [play for trial in trials for play in trial.plays()]
    by_arm = _grouped(plays, lambda play: play.arm)
    settings = {
        name: _by_name(setting for trial in group for setting in trial.settings)
        for name, group in _grouped(trials, lambda trial: trial.arm).items()
    }
    arms = [_arm(name, by_arm.get(name, [])) for name in settings]
    return Comparison(
        arms=arms,
        pairs=[_pair(a, b) for a, b in combinations(arms, 2)],
        plays=plays,
        settings=_differing(settings),
        rules=rules,
        not_human=any(play.baseline_kind == "reference" for play in plays),
        notes=[
            *_left_out(trials, plays),
            *_sample_notes(arms, trials),
            *_settings_notes(settings),
            *caveats([attempt for trial in trials for attempt in trial.attempts]),
        ],
    )


def _grouped[Item](items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _by_name(settings: Iterable[Setting]) -> dict[str, list[str]]:
    groups = _grouped(settings, lambda setting: setting[0])
    return {name: sorted({value for _, value in group}) for name, group in groups.items()}


def _differing(arms: dict[str, dict[str, list[str]]]) -> dict[str, dict[str, list[str]]]:
    """A setting that a log does not record, as an imported one may not, is no difference."""
    found: dict[str, dict[str, list[str]]] = {}
    for arm, settings in arms.items():
        for name, values in settings.items():
            found.setdefault(name, {}).setdefault("; ".join(values), []).append(arm)
    return {name: values for name, values in found.items() if len(values) > 1}


def _arm(name: str, plays: list[Play]) -> Arm:
    finished = [play for play in plays if play.finished]
    scored = _grouped((play for play in plays if play.score is not None), lambda p: p.game_id)
    scores = {game: fmean(play.score or 0.0 for play in scored[game]) for game in sorted(scored)}
    mean, low, high = estimate([*scores.values()], lowest=0) if scores else (None, None, None)
    return Arm(
        name=name,
        mean=mean,
        low=low,
        high=high,
        n=len(scores),
        finished=len(finished),
        unfinished=len(plays) - len(finished),
        levels_completed=sum(play.levels_completed for play in finished),
        levels=sum(max(play.levels, play.levels_completed) for play in finished),
        actions=sum(play.actions for play in finished),
        tool_calls=sum(play.tool_calls for play in finished),
        tokens=sum(play.tokens for play in finished),
        cost=total_cost(finished),
        scores=scores,
    )


def _pair(a: Arm, b: Arm) -> Pair:
    changes = [b.scores[game] - score for game, score in a.scores.items() if game in b.scores]
    mean, low, high = estimate(changes, lowest=-100) if changes else (None, None, None)
    if low is None or high is None:
        verdict = "no game has a score in both"
    elif low <= 0 <= high:
        verdict = "cannot be told from zero"
    else:
        verdict = f"{b.name if low > 0 else a.name} scores higher"
    return Pair(
        a=a.name, b=b.name, difference=mean, low=low, high=high, n=len(changes), verdict=verdict
    )


def _left_out(trials: Sequence[Trial], plays: list[Play]) -> Iterator[str]:
    names = {(trial.arm, trial.number): trial.name for trial in trials}
    unfinished = [play for play in plays if not play.finished]
    for run, group in _grouped(unfinished, lambda play: names[play.arm, play.trial]).items():
        for status, games in _grouped(group, lambda play: play.status).items():
            listed = _listed([play.game_id for play in games])
            yield f"Unfinished and left out, in {run} ({status}): {listed}."
    if cost := sum(play.cost or 0.0 for play in unfinished):
        yield f"The unfinished games cost a further ${cost:,.2f}."
    yield from (f"{trial.name}: {trial.damage}." for trial in trials if trial.damage)


def _sample_notes(arms: list[Arm], trials: Sequence[Trial]) -> Iterator[str]:
    if len({tuple(arm.scores) for arm in arms if arm.scores}) > 1:
        yield "The arms' means cover different games, so go by the paired differences."
    if 0 < max(arm.n for arm in arms) < _FEW_GAMES:
        yield f"With fewer than {_FEW_GAMES} games the intervals are rough. Add games, not trials."
    scored = [attempt for trial in trials for attempt in trial.attempts if attempt.level_scores]
    by_game = _grouped(scored, lambda attempt: attempt.game_id)
    unlike = [game for game, found in by_game.items() if len({(*a.baselines,) for a in found}) > 1]
    if unlike:
        yield f"The runs have different baselines, which --baselines replaces: {_listed(unlike)}."
    repeated = {trial.arm for trial in trials if any(a.origin == "retry" for a in trial.attempts)}
    if repeated:
        yield (
            f"Some games had several attempts, in {_listed(repeated)}. The best counts, "
            "but never one that `retry` replaced."
        )


def _settings_notes(arms: dict[str, dict[str, list[str]]]) -> Iterator[str]:
    for arm, settings in arms.items():
        # Several players, each with its profile, are a matter of design.
        mixed = [
            name
            for name, values in settings.items()
            if len(values) > 1 and not name.startswith(("model", "profile."))
        ]
        if mixed:
            yield f"Not all of {arm} was played with the same {', '.join(mixed)}."
    for group in _grouped(arms, lambda arm: repr(sorted(arms[arm].items()))).values():
        if len(group) > 1 and "model" in arms[group[0]]:
            yield f"These arms' logs show the same player and settings: {', '.join(group)}."


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = f" and {len(ordered) - _MOST_NAMED:,} more" if len(ordered) > _MOST_NAMED else ""
    return ", ".join(ordered[:_MOST_NAMED]) + more
