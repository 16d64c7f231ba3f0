"""What an experiment has left to play, and what that may cost."""

from collections.abc import Iterator
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from arc_agent.providers import pricing
from arc_schema.runs.experiments.schedule import Schedule, ScheduledRun
from arc_schema.runs.preflight import player_named
from arc_schema.runs.work_left import WorkLeft
from configs.profiles import profile_for
from configs.schema import Config
from events.values import Usage

Basis = Literal["free", "measured", "assumed", "unknown"]
_FREE_PLAYERS = ("builtin", "external", "playback")
_CALLS_PER_GAME, _CALLS_PER_COMMIT = 100, 3
_CALL = Usage(input=2_000, cache_read=40_000, output=3_000)
_NOTES: dict[Basis, str] = {
    "measured": "is estimated by the mean cost of its finished games in the same arm",
    "assumed": (
        f"is estimated on an assumption: up to {_CALLS_PER_GAME} calls a game, each with "
        f"{_CALL.cache_read:,} cached, {_CALL.input:,} new and {_CALL.output:,} output tokens. "
        "A game that goes badly can cost many times that"
    ),
    "unknown": "has no known price, so there is no estimate until it has paid for a whole game",
}


class RunPreview(BaseModel, frozen=True):
    """`left` counts the episodes to play, and `estimate` is what they may cost, if it is known."""

    name: str
    model: str
    seed: int
    games: list[str]
    left: int
    spent: float
    estimate: float | None


class Preview(BaseModel, frozen=True):
    """What an experiment has left to play, what it has spent, and what the rest may cost."""

    runs: list[RunPreview]
    left: int
    spent: float
    estimate: float | None
    max_cost: float | None
    notes: list[str]


def preview(schedule: Schedule) -> Preview:
    """Players are named and their tools loaded, but no key is needed and no model is called."""
    by_arm = {arm: [r for r in schedule.runs if r.member.arm == arm] for arm in schedule.arms}
    prices = {
        (arm, name): _game_cost(name, schedule.arms[arm].config, trials)
        for arm, trials in by_arm.items()
        for name in dict.fromkeys(name for run in trials for name in _players(run.work))
    }
    runs = [
        RunPreview(
            name=run.member.name,
            model=run.work.config.model,
            seed=run.work.config.seed,
            games=list(run.member.games),
            left=len(_players(run.work)),
            spent=run.stored.cost,
            estimate=_sum([prices[run.member.arm, name][0] for name in _players(run.work)]),
        )
        for run in schedule.runs
    ]
    estimate, limit = _sum([run.estimate for run in runs]), schedule.manifest.max_cost
    notes = [f"{name} {_NOTES[why]}." for (_, name), (_, why) in prices.items() if why in _NOTES]
    return Preview(
        runs=runs,
        left=sum(run.left for run in runs),
        spent=schedule.spent,
        estimate=estimate,
        max_cost=limit,
        notes=list(dict.fromkeys([*notes, *_cautions(schedule, estimate, limit)])),
    )


def _players(work: WorkLeft) -> list[str]:
    """Return who plays each episode that is left."""
    fallback = [work.config.fallback.model] if work.config.fallback else []
    return [
        *map(work.config.model_for, work.waiting),
        *(episode.next_model or episode.model for episode in (*work.going_on, *work.unfunded)),
        *fallback * len(work.falling_back),
    ]


def _game_cost(name: str, config: Config, runs: list[ScheduledRun]) -> tuple[float | None, Basis]:
    player_named(name, config).policy(config)
    if name.partition(":")[0] in _FREE_PLAYERS:
        return 0.0, "free"
    costs = [
        episode.cost
        for run in runs
        for episode in run.stored.episodes.values()
        if episode.models[0] == name and episode.cost and not episode.unpriced
        if (end := episode.ending) and end.reason in ("won", "lost", "limit")
        if end.cause != "max_cost"
    ]
    if costs:
        return fmean(costs), "measured"
    profile = profile_for(config, name)
    if not profile or (call := pricing.cost(profile, _CALL)) is None:
        return None, "unknown"
    commits = filter(None, (config.limits.max_actions, config.limits.max_deliberations))
    return call * min([_CALLS_PER_GAME, *(_CALLS_PER_COMMIT * n for n in commits)]), "assumed"


def _cautions(schedule: Schedule, estimate: float | None, limit: float | None) -> Iterator[str]:
    unfinished = [run.work for run in schedule.runs if _players(run.work)]
    if any(work.config.reserves for work in unfinished):
        yield "An escalation or a fallback that is still to come would cost more."
    if any(work.out_of_money or work.unfunded for work in unfinished):
        yield "A cost limit has been reached, so some games wait until it is raised."
    elif limit is not None and estimate and schedule.spent + estimate > limit:
        yield f"The cost limit of ${limit:,.2f} may be reached before the end."


def _sum(costs: list[float | None]) -> float | None:
    return None if None in costs else sum(cost or 0.0 for cost in costs)
