"""What a stored run has left to play. A resume and an experiment both go by these rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import get_args

from arc_agent.call_limits import Budget
from arc_schema.runs.fallback import is_due
from arc_schema.runs.stored_run import StoredEpisode, StoredRun, config_of
from configs.schema import Config, Limits
from events.endings import Cause
from events.episode import Episode

# Each of these settings ends a game with the cause of the same name.
ENDING_LIMITS = tuple(name for name in Limits.model_fields if name in get_args(Cause))
COST_LIMITS: tuple[Cause, ...] = ("max_cost", "max_cost_per_game")
# These measure the game so far, so they would end it again whoever played.
_LIMITS_OF_THE_GAME = (
    *("max_actions", "level_action_multiple", "max_seconds", "max_deliberations"),
    *("max_tool_calls", "max_characters"),
)


@dataclass
class WorkLeft:
    """`waiting` are the games with no episode, and `falling_back` those due a second attempt.

    `going_on` are the episodes that can be played on, and `handed` has the player that the user
    has named for some of them, by stream. The episodes in `unfunded` wait for a higher cost limit.
    """

    config: Config
    waiting: list[str] = field(default_factory=list)
    going_on: list[StoredEpisode] = field(default_factory=list)
    handed: dict[str, str] = field(default_factory=dict)
    falling_back: list[str] = field(default_factory=list)
    unfunded: list[StoredEpisode] = field(default_factory=list)
    out_of_money: bool = False
    open_card: bool = False

    @property
    def plays(self) -> bool:
        return bool(self.waiting or self.going_on or (self.falling_back and not self.out_of_money))

    @property
    def needs_driver(self) -> bool:
        return self.plays or self.open_card

    @property
    def assigned(self) -> list[tuple[str, str]]:
        """Each game with each player that it needs, apart from the config's reserves."""
        pairs = [(game_id, self.config.model_for(game_id)) for game_id in self.waiting]
        for episode in self.going_on:
            handed = self.handed.get(episode.stream)
            names = [handed] if handed else filter(None, (episode.model, episode.next_model))
            pairs += [(episode.game.game_id, name) for name in names]
        return pairs


def work_left(
    stored: StoredRun,
    config: Config,
    game_ids: Iterable[str],
    budgets: Sequence[Budget],
    spent: Mapping[Path, float],
    hand_over: bool = False,
) -> WorkLeft:
    """`game_ids` are added to the run's own games. `spent` covers the runs of all the budgets.

    With `hand_over`, the config's players take over even where the config has not changed.
    """
    budgets = [budget for budget in budgets if stored.folder in budget.runs]
    left = [b.max_cost - sum(spent[run] for run in b.runs) for b in budgets if b.max_cost]
    open_card = bool(stored.run.card and not stored.run.closing)
    work = WorkLeft(config, out_of_money=min(left, default=inf) <= 0, open_card=open_card)
    # The log knows only the run's own cost limit, so it cannot tell if another one was raised.
    other_limit = any(budget.max_cost != config.limits.max_cost for budget in budgets)
    for game_id in dict.fromkeys([*(game.game_id for game in stored.games), *game_ids]):
        if not (attempts := stored.attempts(game_id)):
            work.waiting.append(game_id)
            continue
        name = config.model_for(game_id)
        # A config that names the same player as before must not undo an escalation or a fallback.
        named = name if hand_over or name != stored.config.model_for(game_id) else None
        for episode, successor in zip(attempts, [*attempts[1:], None], strict=True):
            if _goes_on(episode, successor, named, work, other_limit):
                work.going_on.append(episode)
                work.handed |= {episode.stream: named} if named else {}
            elif successor:
                continue
            elif episode.ending and episode.ending.cause == "max_cost":
                work.unfunded.append(episode)
            elif len(attempts) == 1 and _is_due_a_fallback(stored, config, episode.stream):
                work.falling_back.append(game_id)
    return work


def _goes_on(
    episode: StoredEpisode,
    successor: StoredEpisode | None,
    named: str | None,
    work: WorkLeft,
    other_limit: bool,
) -> bool:
    if (ending := episode.ending) is None:
        return True
    if ending.reason in ("won", "lost") or (successor and successor.retry):
        return False
    if ending.reason != "limit":
        return True
    if successor:
        return False
    if ending.cause == "out_of_time":
        return False
    if ending.cause == "deadline":
        # A deadline holds for one command.
        return True
    newcomer = named not in episode.models if named else episode.next_model
    if newcomer and ending.cause not in _LIMITS_OF_THE_GAME:
        return True
    if ending.cause not in ENDING_LIMITS or (ending.cause in COST_LIMITS and work.out_of_money):
        return False
    if ending.cause == "max_cost" and other_limit:
        return True
    return is_raised(ending.cause, config_of(episode.ended_under).limits, work.config.limits)


def is_raised(limit: str, before: Limits, now: Limits) -> bool:
    # A game's cost has a limit even where the setting gives none.
    name = "cost_per_game" if limit == "max_cost_per_game" else limit
    return (getattr(now, name) or inf) > (getattr(before, name) or inf)


def _is_due_a_fallback(stored: StoredRun, config: Config, stream: str) -> bool:
    return bool(config.fallback) and is_due(config, Episode.of(stream, stored.records(stream)))
