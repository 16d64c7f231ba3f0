"""What may change in an arm once it has been played, without making its runs unlike each other."""

from collections.abc import Iterator
from math import inf
from typing import get_args

from configs.coding_agent_settings import CodingAgent, coding_agent_of
from configs.schema import Config, Limits
from events.endings import Cause

# A game that one of these has ended goes on when it is raised, as if it had always been so high.
RAISABLE_LIMITS = tuple(
    name for name in Limits.model_fields if name in get_args(Cause) and name != "max_cost"
)
# These say where and how fast an arm is played. Its games and limits have rules of their own.
_FREE = {"games", "games_dir", "ray_address", "service", "limits"}
_PARTLY_FREE = {"profiles", "sandbox", "coding_agents"}
_FREE_IN_SANDBOX = {"unconfined", "warm"}
_FREE_IN_PROFILE = {"base_url", "api_key_env", "price", "timeout_seconds", "preflight"}


def raised_limits(before: Config, now: Config) -> list[str]:
    return [name for name in RAISABLE_LIMITS if _height(now, name) > _height(before, name)]


def forbidden_changes(before: Config, now: Config) -> list[str]:
    """Return the names of the settings that have changed and must not."""
    old, new = dict(_fixed_settings(before)), dict(_fixed_settings(now))
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    return [*changed, *(f"limits.{name}" for name in raised_limits(now, before))]


def _height(config: Config, limit: str) -> float:
    return getattr(config.limits, limit) or inf


def _fixed_settings(config: Config) -> Iterator[tuple[str, object]]:
    yield from config.model_dump(exclude=_FREE | _PARTLY_FREE).items()
    for name, value in config.sandbox.model_dump(exclude=_FREE_IN_SANDBOX).items():
        yield f"sandbox.{name}", value
    for name in (config.model, *config.game_models.values(), *config.reserves):
        if profile := config.profiles.get(name):
            yield f"profiles.{name}", profile.model_dump(exclude=_FREE_IN_PROFILE)
        elif kind := coding_agent_of(name):
            agent = config.coding_agents.get(kind, CodingAgent())
            yield f"coding_agents.{kind}", agent.model_dump(exclude=_FREE_IN_PROFILE)
