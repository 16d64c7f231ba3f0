"""What one run comes to: its rows, and what is said about them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from events.run import Run
from events.types import stream_name
from scoring.attempts import AttemptScore, score_attempt
from scoring.baselines import Baselines
from scoring.games import GameResult, by_game
from scoring.metric import RHAE
from scoring.notes import card_notes, replaced_by_worse
from scoring.rhae import Rules
from scoring.settings import Setting, settings_of
from scoring.step_classes import StepClass
from scoring.tally import RunTally, Tally


@dataclass(frozen=True)
class RunResult:
    """The result of a run, of a set of recordings or of a scorecard.

    `planned` are the games that it was meant to play, which matters where its log cannot tell.
    `damage` says why the log could not be read to its end. `splits` go by stream.
    """

    attempts: Sequence[AttemptScore] = ()
    notes: Sequence[str] = ()
    settings: Sequence[Setting] = ()
    damage: str | None = None
    name: str = ""
    arm: str = ""
    trial: int = 1
    planned: Collection[str] = ()
    splits: Mapping[str, dict[StepClass, int]] = field(default_factory=dict)

    def games(self, elsewhere: Sequence[AttemptScore] = ()) -> list[GameResult]:
        """A planned game that has no row takes its metric and seed from the rows of other runs."""
        tried = by_game(self.attempts)
        return [
            self._played(tried[game_id]) if game_id in tried else self._unplayed(game_id, elsewhere)
            for game_id in sorted({*self.planned, *tried})
        ]

    def _played(self, attempts: Sequence[AttemptScore]) -> GameResult:
        game = GameResult.of(self.arm, self.trial, attempts)
        split = self.splits.get(stream_name(game.game_id, game.attempt or 1))
        return game.model_copy(update={"split": split})

    def _unplayed(self, game_id: str, elsewhere: Sequence[AttemptScore]) -> GameResult:
        same = next((attempt for attempt in elsewhere if attempt.game_id == game_id), None)
        like = same or next(iter(elsewhere), None)
        return GameResult(
            arm=self.arm,
            trial=self.trial,
            game_id=game_id,
            status="damaged" if self.damage else "not started",
            metric=like.metric if like else RHAE,
            seed=same.seed if same else None,
        )


def result_of(
    run: Run, rules: Rules = "current", baselines: Baselines | None = None, live: bool = False
) -> RunResult:
    """A game that the run has not reached gets a row too, with nothing scored so far."""
    run = RunTally.of(run)
    tallies = [*run.episodes.values()]
    reached = {tally.game.game_id for tally in tallies}
    tallies += [Tally("", game=game) for game in run.games if game.game_id not in reached]
    replaced = {(tally.game.game_id, tally.attempt - 1) for tally in tallies if tally.retry}
    place = {"arm": run.arm, "trial": run.trial}
    attempts = [
        score_attempt(tally, rules, baselines, live, bool(run.damage)).model_copy(
            update={**place, "replaced": (tally.game.game_id, tally.attempt) in replaced}
        )
        for tally in tallies
    ]
    rescored = bool(rules != "current" or baselines or replaced_by_worse(attempts))
    return RunResult(
        attempts,
        card_notes(run, rescored),
        settings_of(run),
        run.damage,
        arm=run.arm or "",
        trial=run.trial or 1,
    )
