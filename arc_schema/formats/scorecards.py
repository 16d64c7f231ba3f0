"""Scores an official `scorecard.json` again, from the actions per level that it lists."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator

from arc_common.errors import BadInput, explain
from arc_common.files import read_json
from events.endings import Cause, ending_of
from events.values import GameInfo, GameState, Usage
from scoring.attempts import AttemptScore, beside
from scoring.baselines import Baselines, with_baselines
from scoring.notes import NOT_HUMAN, weakest_kind
from scoring.results import RunResult
from scoring.rhae import Rules, game_score, level_scores

_STATES: dict[str | None, GameState] = {"WIN": "WIN", "GAME_OVER": "GAME_OVER"}


class _Play(BaseModel):
    score: float | None = None
    levels_completed: NonNegativeInt
    actions: NonNegativeInt
    resets: NonNegativeInt | None = None
    state: Literal["NOT_PLAYED", "NOT_STARTED", "NOT_FINISHED", "GAME_OVER", "WIN"] | None = None
    completed: bool | None = None
    level_actions: list[NonNegativeInt] | None = None
    level_baseline_actions: tuple[int, ...] | None = None
    number_of_levels: NonNegativeInt | None = None
    message: str | None = None

    @property
    def cleared(self) -> list[int]:
        return (self.level_actions or [])[: self.levels_completed]

    @property
    def baselines(self) -> tuple[int, ...]:
        """The toolkit writes -1 where it has none."""
        given = self.level_baseline_actions or ()
        return given if min(given, default=0) > 0 else ()

    @model_validator(mode="after")
    def _counts_each_level(self) -> Self:
        if self.levels_completed and (not self.cleared or 0 in self.cleared):
            raise ValueError("level_actions does not give the actions of each cleared level")
        return self


class _Game(BaseModel):
    id: str
    runs: list[_Play] = []


class _Card(BaseModel):
    environments: list[_Game] = Field(min_length=1)


def is_scorecard(document: object) -> bool:
    return isinstance(document, dict) and not document.keys().isdisjoint(("environments", "cards"))


def score_scorecard(path: Path, rules: Rules, baselines: Baselines) -> RunResult:
    if "environments" not in (document := read_json(path)):
        raise BadInput(
            f"{path}: a scorecard that lists `cards` has no baselines or level scores. Score its "
            "recordings, or a scorecard that lists `environments`"
        )
    try:
        card = _Card.model_validate(document)
    except ValidationError as error:
        raise BadInput(f"{path}: this scorecard cannot be scored: {explain(error)}") from None
    attempts, notes = [], []
    for game in card.environments:
        for number, play in enumerate(game.runs or [_Play(levels_completed=0, actions=0)], 1):
            attempts.append(_attempt(game.id, number, play, rules, baselines))
            ours = game_score(play.baselines, play.cleared)
            if ours is not None and play.score is not None and abs(ours - play.score) >= 0.005:
                notes.append(
                    f"The scorecard gives attempt {number} at {game.id} {play.score:.2f}, but its "
                    f"own counts give {ours:.2f} under the current rules."
                )
    return RunResult(attempts, notes)


def _attempt(
    game_id: str, number: int, play: _Play, rules: Rules, baselines: Baselines
) -> AttemptScore:
    own = GameInfo(
        game_id=game_id,
        baselines=play.baselines,
        baseline_kind=weakest_kind(k for k in NOT_HUMAN if NOT_HUMAN[k] in (play.message or "")),
    )
    game, levels = with_baselines(own, baselines), play.number_of_levels or len(own.baselines)
    scores = level_scores(game.baselines, play.cleared, rules, levels)
    state = "WIN" if play.completed else _STATES.get(play.state, "NOT_FINISHED")
    cause: Cause | None = "won" if state == "WIN" else "recording_ended" if play.actions else None
    return AttemptScore(
        game_id=game_id,
        attempt=number,
        origin="first" if number == 1 else "retry",
        score=game_score(game.baselines, play.cleared, rules, levels),
        levels_completed=play.levels_completed,
        levels=levels or len(game.baselines),
        actions=play.actions,
        resets=play.resets or 0,
        level_actions=beside(scores, play.level_actions or []),
        level_scores=scores,
        baselines=list(game.baselines),
        baseline_kind=game.baseline_kind,
        unknown_actions=0,
        state=state,
        ending=cause and ending_of(cause),
        cause=cause,
        detail="the scorecard ends here" if cause == "recording_ended" else "",
        models=[],
        usage=Usage(),
        cost=0.0,
        status=ending_of(cause) if cause else "not started",
        finished=cause is not None,
    )
