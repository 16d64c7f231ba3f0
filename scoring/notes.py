"""The notes under a report, which say what qualifies its scores."""

from collections.abc import Callable, Iterable, Sequence

from events.service_card import CardGame, ServiceCard
from events.values import BaselineKind
from scoring.attempts import AttemptScore, score_attempt
from scoring.games import by_game, counting_attempt
from scoring.grouping import grouped, listed
from scoring.metric import RHAE
from scoring.tally import RunTally

# What is said of a score, by the kind of its baselines. The furthest from human comes first.
NOT_HUMAN: dict[BaselineKind, str] = {
    "reference": "Scored against reference values, not human baselines, so this is not human RHAE",
    "given": "Scored against baselines from a file, so this is human RHAE only if those are human",
}
_MOST_NAMED = 30


def weakest_kind(kinds: Iterable[str | None]) -> BaselineKind:
    found = set(kinds)
    return next((kind for kind in NOT_HUMAN if kind in found), "human")


def _too_few_baselines(attempt: AttemptScore) -> bool:
    levels = max(attempt.levels, attempt.levels_completed)
    return attempt.metric == RHAE and 0 < len(attempt.baselines) < levels


def _cut_short(attempt: AttemptScore) -> bool:
    ended_by_world = attempt.status in ("won", "lost", "out of time")
    return attempt.metric.favours_stopping and not ended_by_world and not attempt.replaced


_CAVEATS: dict[str, Callable[[AttemptScore], object]] = {
    NOT_HUMAN["reference"]: lambda a: a.baseline_kind == "reference" and a.level_scores,
    NOT_HUMAN["given"]: lambda a: a.baseline_kind == "given" and a.level_scores,
    "No usable baseline, so no score": lambda a: a.score is None and not _too_few_baselines(a),
    "The baselines do not cover every level, so no score": _too_few_baselines,
    "There are more baselines than levels, and the spare ones count as levels not cleared": (
        lambda a: len(a.level_scores) > a.levels
    ),
    "One action cleared several levels, which the official scorecard scores as one level": (
        lambda a: a.jumped and a.metric == RHAE
    ),
    "Cut short in a world where steps can cost, so the return may beat that of a whole play": (
        _cut_short
    ),
    "Played by an external agent, which arc-schema cannot confine": (
        lambda a: "external" in a.models
    ),
    "Actions whose outcome is unknown are counted as played": lambda a: a.unknown_actions,
    "The player failed, and its score so far counts": lambda a: (
        a.status == "player failed" and not a.replaced
    ),
    "Forked, so not a first attempt": lambda a: a.origin == "fork",
    "The model has no known price": lambda a: a.cost is None,
}


def caveats(attempts: Sequence[AttemptScore]) -> list[str]:
    games = {attempt.game_id for attempt in attempts}
    notes = []
    for caveat, applies in _CAVEATS.items():
        found = sorted({attempt.game_id for attempt in attempts if applies(attempt)})
        if len(found) == len(games) > _MOST_NAMED:
            notes.append(f"{caveat}: all {len(games):,} games.")
        elif found:
            notes.append(f"{caveat}: {', '.join(found)}.")
    if worse := replaced_by_worse(attempts):
        notes.append(
            "The official scorecard takes a better attempt, which `retry` replaced and which "
            f"does not count here: {listed(worse)}."
        )
    sources = by_game(attempt for attempt in attempts if attempt.digest)
    if changed := [game for game, found in sources.items() if len({a.digest for a in found}) > 1]:
        notes.append(f"The game's source is not the same in every attempt: {listed(changed)}.")
    if len(runs := {attempt.run for attempt in attempts}) > 1:
        notes.append(
            f"Best-of is taken across {len(runs)} runs. "
            "To set runs against each other, use `arc-schema compare`."
        )
    return notes


def replaced_by_worse(attempts: Sequence[AttemptScore]) -> list[str]:
    """The games in which the attempt that counts is not the one that scored highest."""
    return [
        game_id
        for (_, game_id), tried in grouped(attempts, lambda a: (a.run, a.game_id)).items()
        if tried[0].metric == RHAE
        and max(a.score or 0.0 for a in tried) > (counting_attempt(tried).score or 0.0)
    ]


def card_notes(run: RunTally, rescored: bool) -> list[str]:
    """`rescored` says that the report is under other rules or baselines than the service's."""
    if run.card is None:
        return []
    notes = [f"Scorecard: {run.card.url}"]
    if run.closing is None:
        return [*notes, "The scorecard is still open: these scores are unconfirmed."]
    if (card := ServiceCard.read(run.closing.scorecard)) is None:
        return [*notes, "The service gave no final scorecard: these scores are unconfirmed."]
    played = [game.game_id for game in run.games]
    if unplayed := sum(game.id not in played for game in card.environments):
        notes.append(
            f"The service counts unplayed games as zero ({unplayed} of {len(card.environments)}), "
            f"so its total is {card.score:.2f}."
        )
    differences = [text for name in played if (text := _difference(run, card.game(name)))]
    what = "the log's scores under its own rules and baselines" if rescored else "these scores"
    return notes + (differences or [f"The service's scorecard confirms {what}."])


def _difference(run: RunTally, theirs: CardGame) -> str | None:
    ours = [score_attempt(episode) for episode in run.attempts(theirs.id)]
    score = max((attempt.score or 0.0 for attempt in ours), default=0.0)
    levels = max((attempt.levels_completed for attempt in ours), default=0)
    actions = sum(attempt.actions for attempt in ours)
    same_counts = (theirs.levels_completed, theirs.actions) == (levels, actions)
    if same_counts and abs(theirs.score - score) <= 1e-6:
        return None
    return (
        f"The service differs on {theirs.id}: it has score {theirs.score:.2f}, "
        f"levels {theirs.levels_completed}, actions {theirs.actions}; "
        f"our log has {score:.2f}, {levels}, {actions}."
    )
