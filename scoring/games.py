"""Which attempt counts, and the row that a game's attempts in one run add up to."""

from collections.abc import Iterable, Sequence
from typing import Self

from pydantic import BaseModel

from scoring.attempts import AttemptScore, total_cost
from scoring.grouping import grouped
from scoring.metric import RHAE


def counting_attempt(attempts: Iterable[AttemptScore]) -> AttemptScore:
    """The best of a game's attempts, but never one that `retry` replaced. A tie goes to the first.

    Every table, page and comparison goes by this.
    """
    return max(attempts, key=lambda a: (not a.replaced, a.score or 0.0, a.levels_completed))


def by_game(attempts: Iterable[AttemptScore]) -> dict[str, list[AttemptScore]]:
    """In the order of the games' ids."""
    return dict(sorted(grouped(attempts, lambda attempt: attempt.game_id).items()))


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
    score_so_far: float | None = RHAE.lowest
    """What `score` reports for the game, finished or not."""
    digest: str = ""
    """A hash of the game's source, where the log has one."""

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
            baseline_kind=None if shown.score is None else shown.baseline_kind,
            levels_completed=shown.levels_completed,
            levels=shown.levels,
            actions=shown.actions,
            tool_calls=sum(attempt.tool_calls for attempt in attempts),
            tokens=sum(attempt.usage.total for attempt in attempts),
            cost=total_cost(attempts),
            detail=shown.detail,
            score_so_far=counting.score,
            digest=shown.digest,
        )

    @property
    def score_at_most(self) -> float | None:
        """A further attempt may begin, so any unfinished game can still reach the top."""
        return self.score_so_far if self.finished or self.score_so_far is None else RHAE.highest

    @property
    def pairing_key(self) -> str:
        """Results with one key are averaged within an arm, and paired between arms."""
        return self.game_id
