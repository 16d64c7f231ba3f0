"""Sets arms against each other, in each metric apart. They are paired by game and seed."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from pydantic import BaseModel

from events.values import BaselineKind
from scoring.arms import Arm, Pair, arm_of, pair_of
from scoring.games import GameResult, by_game
from scoring.grouping import grouped, listed
from scoring.means import unit_of
from scoring.metric import RHAE, Scale, in_order
from scoring.notes import caveats, weakest_kind
from scoring.results import RunResult
from scoring.rhae import Rules
from scoring.settings import differing, settings_notes, values_by_name

_FEW_GAMES = 8


class Comparison(BaseModel, frozen=True):
    """`settings` holds those that differ: for each, its values and the arms that had each value.

    `arms` and `pairs` have a row for each of the `metrics` that an arm was scored by.
    """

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
    metrics: list[Scale]


def compare_results(runs: Sequence[RunResult], rules: Rules = "current") -> Comparison:
    """Each run is one trial of its arm."""
    by_arm = grouped(runs, lambda run: run.arm)
    attempts = [attempt for run in runs for attempt in run.attempts]
    games = {arm: [game for run in by_arm[arm] for game in run.games(attempts)] for arm in by_arm}
    plays = [game for of_arm in games.values() for game in of_arm]
    settings = {
        arm: values_by_name(setting for run in trials for setting in run.settings)
        for arm, trials in by_arm.items()
    }
    unlike = {(a, b): _unlike_games([*games[a], *games[b]]) for a, b in combinations(games, 2)}
    metrics = in_order(play.metric for play in plays) or [RHAE]
    arms: list[Arm] = []
    pairs: list[Pair] = []
    for metric in metrics:
        alike = [play for play in plays if play.metric == metric]
        of_arm, unit = grouped(alike, lambda play: play.arm), unit_of(alike)
        # An arm with no games at all is still shown.
        names = [name for name in games if name in of_arm or not games[name]]
        arms += (found := [arm_of(name, of_arm.get(name, []), metric, unit) for name in names])
        pairs += [pair_of(a, b, alike, unlike[a.name, b.name]) for a, b in combinations(found, 2)]
    kind = weakest_kind(play.baseline_kind for play in plays)
    return Comparison(
        arms=arms,
        pairs=pairs,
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
            *dict.fromkeys(
                note for metric in metrics for note in _sample_notes(arms, plays, metric)
            ),
            *_attempt_notes(runs),
            *settings_notes(settings),
            *caveats(attempts),
        ],
        metrics=metrics,
    )


def _unlike_games(games: Iterable[GameResult]) -> set[str]:
    """The ids that stand for more than one source. A log with no digest agrees with any."""
    groups = grouped((game for game in games if game.digest), lambda game: game.game_id)
    return {key for key, group in groups.items() if len({game.digest for game in group}) > 1}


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


def _sample_notes(arms: list[Arm], plays: list[GameResult], metric: Scale) -> Iterator[str]:
    arms = [arm for arm in arms if arm.metric == metric]
    alike, unit = [play for play in plays if play.metric == metric], arms[0].unit
    if len({tuple(arm.scores) for arm in arms if arm.scores}) > 1:
        yield "The arms' means cover different games, so go by the paired differences."
    if unit == "seed":
        yield f"The intervals for {alike[0].base_id} are over its seeds, and speak of it alone."
    elif len({play.game_id for play in alike}) > len({play.base_id for play in alike}):
        yield "A game's seeds are averaged first, and count as one game in an interval."
    if 0 < max(arm.n for arm in arms) < _FEW_GAMES:
        yield (
            f"With fewer than {_FEW_GAMES} {unit}s the intervals are rough. "
            f"Add {unit}s, not trials."
        )
    if len(arms) > 2:
        yield "Each interval stands alone, so among many pairs one may exclude zero by chance."


def _attempt_notes(runs: Sequence[RunResult]) -> Iterator[str]:
    scored = by_game(attempt for run in runs for attempt in run.attempts if attempt.level_scores)
    unlike = [game for game, found in scored.items() if len({(*a.baselines,) for a in found}) > 1]
    if unlike:
        yield f"The runs have different baselines, which --baselines replaces: {listed(unlike)}."
    if repeated := {run.arm for run in runs if any(a.origin == "retry" for a in run.attempts)}:
        yield (
            f"Some games had several attempts, in {listed(repeated)}. The best counts, "
            "but never one that `retry` replaced."
        )
