"""What may change in an arm once it has been played, without making its runs unlike each other."""

from collections.abc import Iterator

from arc_common.errors import BadInput
from arc_schema.runs.stored_run import StoredRun
from arc_schema.runs.work_left import COST_LIMITS, ENDING_LIMITS, is_raised
from configs.coding_agent_settings import CodingAgent, coding_agent_of
from configs.profiles import profile_for
from configs.schema import Config

# These say where and how fast an arm is played. Its games and limits have rules of their own.
_FREE = {"games", "seeds", "games_dir", "ray_address", "service", "limits"}
_PARTLY_FREE = {"profiles", "sandbox", "coding_agents"}
_FREE_IN_SANDBOX = {"unconfined", "warm"}
_FREE_IN_PROFILE = {"price", "timeout_seconds", "preflight"}
_FREE_IN_PROFILE |= {"base_url", "api_key_env", "workspace_id"}


def refuse_changes(stored: StoredRun, now: Config) -> None:
    if changed := forbidden_changes(stored.config, now):
        raise BadInput(
            f"{stored.folder} was played with other settings: {', '.join(changed)}. Put them back, "
            "give the arm a new name, or remove its runs to play them anew"
        )
    for difference in _changed_profiles(stored, now):
        raise BadInput(
            f"{stored.folder} was played by another model: {difference}. Give the arm a new "
            "name, or remove its runs to play them anew"
        )


def forbidden_changes(before: Config, now: Config) -> list[str]:
    """Return the names of the settings that have changed and must not.

    A limit may be raised, since the games that it ended go on as if it had always been so high.
    """
    old, new = dict(_fixed_settings(before)), dict(_fixed_settings(now))
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    fixed = [name for name in ENDING_LIMITS if name not in COST_LIMITS]
    lowered = [name for name in fixed if is_raised(name, now.limits, before.limits)]
    return [*changed, *(f"limits.{name}" for name in lowered)]


def _changed_profiles(stored: StoredRun, now: Config) -> Iterator[str]:
    """A profile that comes with arc-schema is not in the config, and an upgrade can change it."""
    played = {n: was for ep in stored.episodes.values() for n, was in ep.resolved.items()}
    for name in _players(now):
        if name not in played or not (profile := profile_for(now, name)):
            continue
        # What the check of a model has set was never the profile's own.
        free = {*_FREE_IN_PROFILE, *played[name].switched_off, "output_ceiling"}
        for field, value in profile.model_dump(mode="json", exclude=free).items():
            if (was := played[name].settings.get(field, value)) != value:
                yield f"the {field} of {name} was {was!r}, and is now {value!r}"


def _players(config: Config) -> list[str]:
    return [config.model, *config.game_models.values(), *config.reserves]


def _fixed_settings(config: Config) -> Iterator[tuple[str, object]]:
    yield from config.model_dump(exclude=_FREE | _PARTLY_FREE).items()
    # This limit shapes a play without ending it, so a higher one cannot make up for a lower.
    yield "limits.max_computing_seconds", config.limits.max_computing_seconds
    for name, value in config.sandbox.model_dump(exclude=_FREE_IN_SANDBOX).items():
        yield f"sandbox.{name}", value
    for name in _players(config):
        if profile := config.profiles.get(name):
            yield f"profiles.{name}", profile.model_dump(exclude=_FREE_IN_PROFILE)
        elif kind := coding_agent_of(name):
            agent = config.coding_agents.get(kind, CodingAgent())
            yield f"coding_agents.{kind}", agent.model_dump(exclude=_FREE_IN_PROFILE)
