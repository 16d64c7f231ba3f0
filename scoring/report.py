"""The report: the scores of attempts, of games and of the whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel

from events.episode import Episode
from events.run import Run
from events.values import GameInfo, Usage
from scoring.attempts import AttemptScore as AttemptScore
from scoring.attempts import score_attempt as score_attempt
from scoring.baselines import Baselines
from scoring.notes import caveats, run_notes
from scoring.rhae import Rules

# All that a report needs from a log; reading no more keeps long runs quick to score.
SCORED_KINDS = (
    *("run_started", "card_opened", "card_closed", "episode_started", "episode_forked"),
    *("episode_resumed", "episode_ended", "model_swapped", "frame_observed", "frame_lost"),
    *("model_replied", "model_call_failed", "actions_committed", "step_judged", "tool_called"),
)


class _Priced(Protocol):
    @property
    def cost(self) -> float | None: ...


class GameScore(AttemptScore, frozen=True):
    """A game's best attempt, with the score of its first beside it."""

    first_attempt_score: float | None


class Report(BaseModel, frozen=True):
    """`score` is best-of. Games without a score are left out of both means."""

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


@dataclass(frozen=True)
class ScoredRun:
    """One source's part of a report: a run, a set of recordings or a scorecard."""

    attempts: list[AttemptScore]
    notes: list[str]

    def named(self, name: str) -> "ScoredRun":
        return ScoredRun(
            [attempt.model_copy(update={"run": name}) for attempt in self.attempts],
            [f"{name}: {note}" for note in self.notes],
        )


def report(
    runs: Iterable[Run], rules: Rules = "current", baselines: Baselines | None = None
) -> Report:
    return combine([score_run(run, rules, baselines) for run in runs], rules)


def score_run(run: Run, rules: Rules, baselines: Baselines | None) -> ScoredRun:
    attempts = [score_attempt(episode, rules, baselines) for episode in _episodes(run)]
    return ScoredRun(attempts, run_notes(run, rescored=rules != "current" or bool(baselines)))


def combine(runs: Sequence[ScoredRun], rules: Rules) -> Report:
    attempts = [attempt for run in runs for attempt in run.attempts]
    games = best_attempts(attempts)
    return Report(
        rules=rules,
        score=_mean(game.score for game in games),
        first_attempt_score=_mean(game.first_attempt_score for game in games),
        games=games,
        attempts=attempts,
        usage=sum((attempt.usage for attempt in attempts), Usage()),
        cost=total_cost(attempts),
        notes=[note for run in runs for note in run.notes] + caveats(attempts),
        predicted_share=_pooled([(a.predicted_share, a.actions) for a in attempts]),
        unpredicted_single_share=_pooled(
            [(a.unpredicted_single_share, a.actions) for a in attempts]
        ),
    )


def best_attempts(attempts: Iterable[AttemptScore]) -> list[GameScore]:
    by_game: dict[str, list[AttemptScore]] = {}
    for attempt in attempts:
        by_game.setdefault(attempt.game_id, []).append(attempt)
    return [_best(by_game[game_id]) for game_id in sorted(by_game)]


def total_cost(attempts: Iterable[_Priced]) -> float | None:
    """None if any attempt used a model with no known price."""
    costs = [attempt.cost for attempt in attempts]
    return None if None in costs else sum(cost or 0.0 for cost in costs)


def _episodes(run: Run) -> list[Episode]:
    """A game that the run never reached counts, as zero."""
    reached = {episode.game.game_id for episode in run.episodes.values()}
    missed: list[GameInfo] = [game for game in run.games if game.game_id not in reached]
    return [*run.episodes.values(), *(Episode("", game=game) for game in missed)]


def _best(attempts: Sequence[AttemptScore]) -> GameScore:
    best = max(attempts, key=lambda attempt: (attempt.score or 0.0, attempt.levels_completed))
    first = next((attempt.score for attempt in attempts if attempt.origin == "first"), None)
    return GameScore(**dict(best), first_attempt_score=first)


def _pooled(shares: Sequence[tuple[float | None, int]]) -> float | None:
    """The share of all actions, from each attempt's share and its number of actions."""
    known = [(share, actions) for share, actions in shares if share is not None]
    total = sum(actions for _, actions in known)
    return sum(share * actions for share, actions in known) / total if total else None


def _mean(scores: Iterable[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return sum(known) / len(known) if known else None
