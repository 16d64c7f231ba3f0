"""Which attempt counts, and the row that a game's attempts in one run add up to."""

from collections.abc import Iterable, Sequence
from typing import Self

from pydantic import BaseModel

from events.endings import Cause
from events.types import Predictor
from scoring.attempts import AttemptScore, total_cost
from scoring.grouping import grouped
from scoring.metric import RHAE, Scale
from scoring.step_classes import StepClass


def counting_attempt(attempts: Iterable[AttemptScore]) -> AttemptScore:
    """The best of a game's attempts, but never one that `retry` replaced. A tie goes to the first.

    A return may yet fall, so an unfinished one never beats a finished one. Every table, page and
    comparison goes by this.
    """

    def rank(attempt: AttemptScore) -> tuple[bool, bool, float, int]:
        earned = attempt.finished or not attempt.metric.can_fall
        return not attempt.replaced, earned, attempt.score or 0.0, attempt.levels_completed

    return max(attempts, key=rank)


def by_game(attempts: Iterable[AttemptScore]) -> dict[str, list[AttemptScore]]:
    """In the order of the games' ids."""
    return dict(sorted(grouped(attempts, lambda attempt: attempt.game_id).items()))


def rival_attempts(attempts: Iterable[AttemptScore]) -> list[list[AttemptScore]]:
    """The groups in each of which one attempt counts. Two runs may score a game differently."""
    groups = grouped(attempts, lambda attempt: (attempt.game_id, attempt.metric.label))
    return [groups[key] for key in sorted(groups)]


class GameResult(BaseModel, frozen=True):
    """One game in one trial of one arm. Its tool calls, tokens and cost cover every attempt."""

    arm: str
    trial: int
    game_id: str
    status: str
    finished: bool = False
    """Whether its latest attempt is finished."""
    attempt: int | None = None
    """The one that counts or, while the game is unfinished, the latest."""
    score: float | None = None
    """Missing until the game is finished."""
    baseline_kind: str | None = None
    levels_completed: int = 0
    levels: int = 0
    actions: int = 0
    tool_calls: int = 0
    tokens: int = 0
    cost: float | None = 0.0
    detail: str = ""
    score_so_far: float | None = 0.0
    """What `score` reports for the game, finished or not."""
    digest: str = ""
    """A hash of the game's source, where the log has one."""
    metric: Scale = RHAE
    """What the scores measure."""
    seed: int | None = None
    """The game's seed, if it is played once for each of several. Its id then ends in it."""
    predicted: dict[Predictor, int] = {}
    """The actions that the program, the learned rules and the player's expectations predicted."""
    cause: Cause | None = None
    split: dict[StepClass, int] | None = None
    """Its actions by class, where its frames were read."""

    @classmethod
    def of(cls, arm: str, trial: int, attempts: Sequence[AttemptScore]) -> Self:
        counting = counting_attempt(attempts)
        latest = max(attempts, key=lambda attempt: attempt.attempt)
        shown = counting if latest.finished else latest
        return cls(
            arm=arm,
            trial=trial,
            game_id=shown.game_id,
            status=shown.status,
            finished=latest.finished,
            attempt=shown.attempt if shown.models else None,
            score=counting.score if latest.finished else None,
            baseline_kind=shown.baseline_kind if shown.level_scores else None,
            levels_completed=shown.levels_completed,
            levels=shown.levels,
            actions=shown.actions,
            tool_calls=sum(attempt.tool_calls for attempt in attempts),
            tokens=sum(attempt.usage.total for attempt in attempts),
            cost=total_cost(attempts),
            detail=shown.detail,
            score_so_far=counting.score,
            digest=shown.digest,
            metric=shown.metric,
            seed=shown.seed,
            cause=shown.cause,
            predicted=shown.predicted,
        )

    @property
    def base_id(self) -> str:
        return self.game_id.removesuffix(f".seed{self.seed}")

    @property
    def score_at_least(self) -> float | None:
        falling = self.metric.can_fall and not self.finished
        return self.metric.bounds[0] if falling else self.score_so_far

    @property
    def score_at_most(self) -> float | None:
        """A further attempt may begin, so any unfinished game can still reach the top."""
        settled = self.finished or self.score_so_far is None
        return self.score_so_far if settled else self.metric.bounds[1]
