"""Who plays: resolves each model that a run names, and checks it before any action is spent."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import SecretStr

from arc_agent import providers
from arc_agent.providers.pricing import has_price
from arc_common.errors import BadInput
from arc_common.plugins import load_plugin
from arc_schema.formats.action_lists import read_action_lists
from configs.loading import secret
from configs.profiles import profile_for
from configs.schema import Config, Profile
from events.values import AS_RECORDED, ActionList, Policy

PLAYBACK, PLUGIN = "playback:", "plugin:"


@dataclass(frozen=True)
class Api:
    profile: Profile
    key: SecretStr | None


@dataclass
class Cast:
    apis: dict[str, Api] = field(default_factory=dict)
    playbacks: dict[str, dict[str, ActionList]] = field(default_factory=dict)

    def script(self, model: str, game_id: str) -> ActionList | None:
        """A file that names no version plays any."""
        scripts = self.playbacks[model]
        return scripts.get(game_id) or scripts.get(game_id.partition("-")[0])

    def add(self, config: Config, models: Iterable[str]) -> None:
        for model in models:
            if model in self.apis or model in self.playbacks:
                continue
            if profile := profile_for(config, model):
                if config.limits.max_cost and not has_price(profile):
                    raise BadInput(
                        f"{model} has no known price, so a cost limit cannot be kept: "
                        "give its profile a price"
                    )
                key = secret(profile.key_variable) if profile.key_variable else None
                asyncio.run(providers.check(profile, key))
                self.apis[model] = Api(profile, key)
            elif model.startswith(PLAYBACK):
                self.playbacks[model] = read_action_lists(Path(model.removeprefix(PLAYBACK)))
            elif model.startswith(PLUGIN):
                load_plugin(model.removeprefix(PLUGIN), "deliberate")


def anchored(model: str) -> str:
    """With any path made absolute, so that a run can be resumed from another folder."""
    path = model.removeprefix(PLAYBACK)
    return PLAYBACK + str(Path(path).expanduser().absolute()) if path and path != model else model


def writes_untrusted_code(model: str) -> bool:
    return model != "builtin" and not model.startswith(PLAYBACK)


def policy_for(config: Config, model: str) -> Policy:
    if model.startswith(PLAYBACK):
        return AS_RECORDED
    return Policy(gate=config.gate, stop_on_miss=config.stop_on_miss, planner=config.planner)
