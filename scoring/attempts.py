"""The row that every report is made from: one attempt at one game."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from events.endings import Cause
from events.episode import Episode
from events.types import Predictor
from events.values import Ending, GameState, Usage
from scoring.baselines import Baselines, with_baselines
from scoring.metric import RHAE, Scale
from scoring.rhae import Rules, game_score, level_scores
from scoring.tally import Tally

_FINISHED = ("won", "lost", "out of time", "limit", "player failed")
_STATUSES: dict[Cause, str] = {
    # All games share that limit, so it says nothing about how this one was played.
    "max_cost": "out of money",
    # Were it left out, a player would gain by failing on the games that it finds hard.
    "player_failed": "player failed",
    "out_of_time": "out of time",
}


class AttemptScore(BaseModel, frozen=True):
    """One attempt at one game, with its score so far."""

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
    """`human`, `reference`, or `given` by a file that does not say how they were made."""
    unknown_actions: int
    """The actions whose outcome is unknown. They are counted as played."""
    state: GameState
    ending: Ending | None
    detail: str
    models: list[str]
    """Each player in turn."""
    usage: Usage
    cost: float | None
    status: str
    """How it ended, or why it has not."""
    finished: bool
    """Whether it was won or lost, reached a limit of its own, or ended by its player's failure."""
    replaced: bool = False
    """Whether `retry` put another attempt in its place, so that it does not count."""
    cause: Cause | None = None
    predicted_share: float | None = None
    unpredicted_single_share: float | None = None
    tool_calls: int = 0
    digest: str = ""
    """A hash of the game's source, where the log has one."""
    run: str | None = None
    """The source, where several are scored together."""
    arm: str | None = None
    """With `trial`, its place in an experiment, if its log names one."""
    trial: int | None = None
    metric: Scale = RHAE
    """What `score` measures."""
    seed: int | None = None
    """The game's seed, if it is played once for each of several."""
    predicted: dict[Predictor, int] = {}
    """The actions that the program, the learned rules and the player's expectations predicted."""

    @property
    def base_id(self) -> str:
        return self.game_id.removesuffix(f".seed{self.seed}")

    @property
    def jumped(self) -> bool:
        """Whether one action cleared several levels."""
        return 0 in self.level_actions[: self.levels_completed]

    @property
    def players(self) -> list[str]:
        """`models` without a player that took over from itself, as on a fork."""
        return [model for model, _ in groupby(self.models)]

    def level_rows(self) -> list[dict[str, Any]]:
        """A row for each level. Only a game with an RHAE has baselines and scores in them."""
        rows: list[dict[str, Any]] = [
            {"level": index + 1, "cleared": index < self.levels_completed, "actions": actions}
            for index, actions in enumerate(self.level_actions)
        ]
        for row, baseline, score in zip(rows, self.baselines, self.level_scores, strict=False):
            row.update(baseline=baseline, score=score, baseline_kind=self.baseline_kind)
        return rows


def score_attempt(
    episode: Episode | Tally,
    rules: Rules = "current",
    baselines: Baselines | None = None,
    live: bool = False,
    damaged: bool = False,
) -> AttemptScore:
    """`live` and `damaged` are said of the run, and tell why an attempt has no ending."""
    tally = episode if isinstance(episode, Tally) else Tally.of_episode(episode)
    game = with_baselines(tally.game, baselines or {})
    levels = tally.now.win_levels if tally.now else 0
    state = tally.now.state if tally.now else "NOT_FINISHED"
    credited, _ = tally.level_actions()
    cleared, spent = tally.level_actions(official=False)
    known = max(levels, tally.level)
    metric = Scale.of(game)
    scores = level_scores(game.baselines, credited, rules, known) if metric == RHAE else []
    no_level_left = state == "WIN" or 0 < levels <= tally.level
    score = {
        "rhae": game_score(game.baselines, credited, rules, known),
        "return": tally.reward,
        "success": float(no_level_left),
    }[metric.name]
    predicted, single = tally.method_shares()
    status = _status(tally, live, damaged)
    return AttemptScore(
        game_id=game.game_id,
        attempt=tally.attempt,
        origin="fork" if tally.fork else "first" if tally.attempt == 1 else "retry",
        score=score,
        levels_completed=tally.level,
        levels=levels or len(game.baselines),
        actions=tally.steps,
        resets=len(tally.resets),
        level_actions=beside(scores, cleared if no_level_left else [*cleared, spent]),
        level_scores=scores,
        baselines=list(game.baselines),
        baseline_kind=game.baseline_kind,
        unknown_actions=tally.unknown_actions,
        state=state,
        ending=tally.ending.reason if tally.ending else None,
        cause=tally.ending.cause if tally.ending else None,
        detail=tally.ending.detail if tally.ending else "",
        models=tally.models,
        usage=tally.usage,
        cost=None if tally.unpriced else tally.cost,
        status=status,
        finished=status in _FINISHED,
        predicted_share=predicted,
        unpredicted_single_share=single,
        tool_calls=tally.call_count,
        digest=game.digest,
        metric=metric,
        seed=game.seed,
        predicted=Counter(tally.predictors.values()),
    )


def _status(tally: Tally, live: bool, damaged: bool) -> str:
    if tally.now and tally.now.state == "WIN":
        return "won"
    if tally.ending:
        return _STATUSES.get(tally.ending.cause, tally.ending.reason)
    if damaged:
        return "damaged"
    return "not started" if not tally.models else "in progress" if live else "stopped"


def beside(scores: Sequence[float], level_actions: Sequence[int]) -> list[int]:
    """A count of actions for each level that has a score. Without scores, the counts as given."""
    return [*level_actions, *[0] * len(scores)][: len(scores) or None]


class _Priced(Protocol):
    @property
    def cost(self) -> float | None: ...


def total_cost(rows: Iterable[_Priced]) -> float | None:
    """None if any row used a model with no known price."""
    costs = [row.cost for row in rows]
    return None if None in costs else sum(cost or 0.0 for cost in costs)
