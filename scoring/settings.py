"""What a run's log says about how it was played, by which arms are told apart."""

import json
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from textwrap import shorten
from typing import Any

from configs.coding_agent_settings import coding_agent_of
from events.run import Run
from events.values import Policy

# A name as the config spells it, and a value in words. A name may come with several values.
Setting = tuple[str, str]
_CONFIG_FIELDS = ("mode", "environment", "fallback")
_CONFIG_SECTIONS = ("limits", "escalation", "sandbox")
_LAUNCH_FIELDS = ("command", "arguments")
# Comparisons are shared, and these may name private machines.
_PRIVATE = ("base_url", "api_key_env", "extra_body")


def settings_of(run: Run, policies: Iterable[Policy]) -> list[Setting]:
    """`policies` are all that were ever in force, since a resume may change one."""
    models = sorted({model for episode in run.episodes.values() for model in episode.models})
    found = [
        *(("model", model) for model in models),
        *(item for policy in policies for item in policy),
        *_from_config(run.config, models),
    ]
    return list(dict.fromkeys((name, _in_words(name, value)) for name, value in found))


def _from_config(config: Mapping[str, Any], models: list[str]) -> Iterator[tuple[str, Any]]:
    yield from ((name, config[name]) for name in _CONFIG_FIELDS if name in config)
    sections = [(name, config.get(name, {})) for name in _CONFIG_SECTIONS]
    sections += [("profile", config.get("profiles", {}).get(model, {})) for model in models]
    for kind in filter(None, map(coding_agent_of, models)):
        agent = config.get("coding_agents", {}).get(kind, {})
        yield from ((f"{kind}.{name}", tuple(agent.get(name, ()))) for name in _LAUNCH_FIELDS)
    for section, fields in sections:
        # The policy has the modules too, and with their versions.
        yield from ((f"{section}.{name}", fields[name]) for name in fields if name != "modules")


def _in_words(name: str, value: Any) -> str:
    if value in (None, "", (), {}):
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
