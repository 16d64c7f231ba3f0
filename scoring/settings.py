"""What a run's log says about how it was played, by which arms are told apart."""

import json
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from textwrap import shorten
from typing import Any

from configs.coding_agent_settings import coding_agent_of
from scoring.grouping import grouped
from scoring.tally import RunTally, Tally

# A name as the config spells it, and a value in words. A name may come with several values.
Setting = tuple[str, str]
# For each arm, each setting's values.
ArmSettings = Mapping[str, dict[str, list[str]]]
_CONFIG_FIELDS = ("mode", "environment", "fallback")
_CONFIG_SECTIONS = ("limits", "escalation", "sandbox")
_LAUNCH_FIELDS = ("command", "arguments")
# Comparisons are shared, and these may name private machines.
_PRIVATE = ("base_url", "api_key_env", "extra_body")


def settings_of(run: RunTally) -> list[Setting]:
    """The config is the latest. Policies and players are all that any episode was played under."""
    tallies = run.episodes.values()
    models = sorted({model for tally in tallies for model in tally.models})
    found = [
        *(("model", model) for model in models),
        *(item for policy in set().union(*(t.policies for t in tallies)) for item in policy),
        *_from_config(run.config, models),
        *_of_players(run.config, models, [*tallies]),
        *((f"version.{package}", version) for package, version in run.packages.items()),
    ]
    return list(dict.fromkeys((name, _in_words(name, value)) for name, value in found))


def values_by_name(settings: Iterable[Setting]) -> dict[str, list[str]]:
    groups = grouped(settings, lambda setting: setting[0])
    return {name: sorted({value for _, value in group}) for name, group in groups.items()}


def differing(arms: ArmSettings) -> dict[str, dict[str, list[str]]]:
    """A setting that a log does not record, as an imported one may not, is no difference."""
    found: dict[str, dict[str, list[str]]] = {}
    for arm, settings in arms.items():
        for name, values in settings.items():
            found.setdefault(name, {}).setdefault("; ".join(values), []).append(arm)
    return {name: values for name, values in found.items() if len(values) > 1}


def settings_notes(arms: ArmSettings) -> Iterator[str]:
    for arm, settings in arms.items():
        # Several players, each with its profile, are a matter of design.
        designed = ("model", "profile.") if len(settings.get("model", ())) > 1 else ()
        mixed = [name for name in settings if settings[name][1:] and not name.startswith(designed)]
        if mixed:
            yield f"Not all of {arm} was played with the same {', '.join(mixed)}."
    for group in grouped(arms, lambda arm: repr(sorted(arms[arm].items()))).values():
        if len(group) > 1 and "model" in arms[group[0]]:
            yield f"These arms' logs show the same player and settings: {', '.join(group)}."


def _from_config(config: Mapping[str, Any], models: list[str]) -> Iterator[tuple[str, Any]]:
    yield from ((name, config[name]) for name in _CONFIG_FIELDS if name in config)
    for kind in filter(None, map(coding_agent_of, models)):
        agent = config.get("coding_agents", {}).get(kind, {})
        yield from ((f"{kind}.{name}", tuple(agent.get(name, ()))) for name in _LAUNCH_FIELDS)
    for section in _CONFIG_SECTIONS:
        fields = config.get(section, {})
        # The policy has the modules too, and with their versions.
        yield from ((f"{section}.{name}", fields[name]) for name in fields if name != "modules")


def _of_players(
    config: Mapping[str, Any], models: list[str], tallies: list[Tally]
) -> Iterator[tuple[str, Any]]:
    """A log that does not say what a player's name stood for has only the config's profile."""
    resolved = [event for tally in tallies for event in tally.resolutions if event.model in models]
    known = {event.model for event in resolved}
    profiles = [config.get("profiles", {}).get(model, {}) for model in models if model not in known]
    for profile in (*profiles, *(event.settings for event in resolved)):
        # A coding agent's command line is shown under the agent's own name.
        shown = (name for name in profile if name not in _LAUNCH_FIELDS)
        yield from ((f"profile.{name}", profile[name]) for name in shown)
    yield from (("profile.switched_off", ", ".join(sorted(e.switched_off))) for e in resolved)
    if played := [tally for tally in tallies if not tally.policy.imported]:
        yield "rejected_in_play", ", ".join(sorted(set().union(*(t.rejected for t in played))))


def _in_words(name: str, value: Any) -> str:
    if value in (None, "", (), [], {}):
        return "none"
    if name.endswith("system_prompt"):
        return f'"{shorten(value, 40, placeholder="…")}" ({_digest(value)})'
    if name.endswith(_PRIVATE):
        return _digest(json.dumps(value, sort_keys=True))
    if name.endswith(_LAUNCH_FIELDS):
        # A path or an address on a coding agent's command line is private too.
        return " ".join(_digest(word) if "/" in word else word for word in value)
    if name in ("extra_tools", "modules"):
        return ", ".join(f"{code.name} ({code.version[:15]})" for code in value)
    if name == "removed_tools":
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value)


def _digest(text: str) -> str:
    return f"sha256:{sha256(text.encode()).hexdigest()[:8]}"
