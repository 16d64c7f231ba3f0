"""The score of one attempt at one game."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from events.actions import RESET_ID
from events.endings import Cause
from events.episode import Episode
from events.types import FrameLost
from events.values import Ending, GameState, Usage
from scoring.baselines import Baselines, with_baselines
from scoring.method import method_shares
from scoring.rhae import Rules, count_actions, game_score, level_scores


class AttemptScore(BaseModel, frozen=True):
    """`run` names the source where several are scored together, and is None otherwise."""

    game_id: str
    attempt: int
    origin: Literal["first", "retry", "fork"]
    score: float | None
    levels_completed: int
    levels: int
    actions: int
    resets: int
    level_actions: list[int]
    level_scores: list[float]
    baselines: list[int]
    baseline_kind: str
    unknown_actions: int
    state: GameState
    ending: Ending | None
    detail: str
    models: list[str]
    usage: Usage
    cost: float | None
    cause: Cause | None = None
    predicted_share: float | None = None
    unpredicted_single_share: float | None = None
    tool_calls: int = 0
    run: str | None = None

    @property
    def jumped(self) -> bool:
        """Whether one action cleared several levels."""
        return 0 in self.level_actions[: self.levels_completed]


def score_attempt(
    episode: Episode, rules: Rules = "current", baselines: Baselines | None = None
) -> AttemptScore:
    game = with_baselines(episode.game, baselines or {})
    levels = episode.now.win_levels if episode.timeline else 0
    credited, _ = count_actions(episode.timeline)
    cleared, spent = count_actions(episode.timeline, official=False)
    known = max(levels, episode.level)
    scores = level_scores(game.baselines, credited, rules, known)
    no_level_left = episode.won or 0 < levels <= episode.level
    predicted, single = method_shares(episode)
    return AttemptScore(
        game_id=game.game_id,
        attempt=episode.attempt,
        origin="fork" if episode.fork else "first" if episode.attempt == 1 else "retry",
        score=game_score(game.baselines, credited, rules, known),
        levels_completed=episode.level,
        levels=levels or len(game.baselines),
        actions=episode.steps,
        resets=sum(step.action.id == RESET_ID for step in episode.timeline[1:]),
        level_actions=beside(scores, cleared if no_level_left else [*cleared, spent]),
        level_scores=scores,
        baselines=list(game.baselines),
        baseline_kind=game.baseline_kind,
        unknown_actions=sum(
            type(step) is FrameLost and step.outcome == "unknown" for step in episode.timeline
        ),
        state=episode.now.state if episode.timeline else "NOT_FINISHED",
        ending=episode.ending.reason if episode.ending else None,
        cause=episode.ending.cause if episode.ending else None,
        detail=episode.ending.detail if episode.ending else "",
        models=episode.models,
        usage=episode.usage,
        cost=None if episode.unpriced else episode.cost,
        predicted_share=predicted,
        unpredicted_single_share=single,
        tool_calls=episode.call_count,
    )


def beside(scores: Sequence[float], level_actions: Sequence[int]) -> list[int]:
    """A count of actions for each level that has a score. Without scores, the counts as given."""
    return [*level_actions, *[0] * len(scores)][: len(scores) or None]
