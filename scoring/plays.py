"""What a comparison counts: one result for each game in each trial of each arm."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from scoring.attempts import AttemptScore
from scoring.report import best_attempts, total_cost
from scoring.settings import Setting
from scoring.status import FINISHED, status_of


class Play(BaseModel, frozen=True):
    """`attempt` is the one that gives the score, levels and actions. Spending covers them all.

    A play that is not `finished` has no score, and `status` says why.
    """

    arm: str
    trial: int
    game_id: str
    status: str
    finished: bool = False
    attempt: int | None = None
    score: float | None = None
    baseline_kind: str | None = None
    levels_completed: int = 0
    levels: int = 0
    actions: int = 0
    tool_calls: int = 0
    tokens: int = 0
    cost: float | None = 0.0
    detail: str = ""


class Trial(NamedTuple):
    """One run of one arm.

    `games` are those that it was meant to play. `replaced` holds the game and number of each
    attempt that the user retried, and `damage` says why the log could not be read to its end.
    """

    arm: str
    number: int
    name: str
    games: Collection[str] = ()
    attempts: Sequence[AttemptScore] = ()
    replaced: Collection[tuple[str, int]] = ()
    settings: Sequence[Setting] = ()
    live: bool = False
    damage: str | None = None

    def plays(self) -> Iterator[Play]:
        by_game: dict[str, list[AttemptScore]] = {game_id: [] for game_id in self.games}
        for attempt in self.attempts:
            by_game.setdefault(attempt.game_id, []).append(attempt)
        for game_id, attempts in sorted(by_game.items()):
            if attempts:
                yield self._play(attempts)
            else:
                status = "damaged" if self.damage else "not started"
                yield Play(arm=self.arm, trial=self.number, game_id=game_id, status=status)

    def _play(self, attempts: list[AttemptScore]) -> Play:
        (best,) = best_attempts(a for a in attempts if (a.game_id, a.attempt) not in self.replaced)
        latest = max(attempts, key=lambda attempt: attempt.attempt)
        finished = self._status(latest) in FINISHED
        shown = best if finished else latest
        return Play(
            arm=self.arm,
            trial=self.number,
            game_id=shown.game_id,
            status=self._status(shown),
            finished=finished,
            attempt=shown.attempt if shown.models else None,
            score=shown.score if finished else None,
            baseline_kind=None if shown.score is None else shown.baseline_kind,
            levels_completed=shown.levels_completed,
            levels=shown.levels,
            actions=shown.actions,
            tool_calls=sum(attempt.tool_calls for attempt in attempts),
            tokens=sum(attempt.usage.total for attempt in attempts),
            cost=total_cost(attempts),
            detail=shown.detail,
        )

    def _status(self, attempt: AttemptScore) -> str:
        return status_of(attempt, self.live, bool(self.damage))
