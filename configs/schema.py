"""What a run can be told. docs/configuration.md describes every field."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from configs.additions import ModuleNames, PromptText
from configs.coding_agent_settings import CodingAgent, CodingAgentName
from configs.model_settings import Price as Price
from configs.model_settings import Profile as Profile
from configs.model_settings import Provider as Provider
from configs.section import Positive as Positive
from configs.section import Section as Section
from configs.service_settings import Service as Service

Mode = Literal["offline", "normal", "online", "competition"]


class Limits(Section):
    max_actions: PositiveInt | None = None
    level_action_multiple: Positive | None = None
    max_cost: Positive | None = None
    max_deliberations: PositiveInt | None = None
    max_seconds: Positive | None = None
    max_concurrent_calls: PositiveInt = 16
    max_calls_per_deliberation: PositiveInt = 200
    max_failed_calls: PositiveInt = 20
    max_idle_replies: PositiveInt = 4
    max_retries: int = Field(default=8, ge=0)
    retry_seconds: Positive = 2.0
    max_outage_seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    game_step_seconds: Positive = 10.0
    plugin_turn_seconds: Positive = 1800.0
    max_memory_mb: int | None = Field(default=None, ge=256)


class Fallback(Section):
    model: str
    below: float = Field(default=80.0, gt=0, le=100)


class Escalation(Section):
    doubt_after_actions: PositiveInt | None = 150
    doubt_after_deliberations: PositiveInt | None = 25
    model: str | None = None
    swap_after_actions: PositiveInt | None = 300
    swap_after_deliberations: PositiveInt | None = 50


class SandboxSettings(Section):
    unconfined: bool = False
    seconds: Positive = 10.0
    python_seconds: Positive = 60.0
    memory_mb: int = Field(default=2048, ge=256)
    max_search_seconds: Positive = 300.0
    warm: PositiveInt = 256
    modules: ModuleNames = ()


class Config(Section):
    model: str = "builtin"
    game_models: dict[str, str] = Field(default_factory=dict)
    profiles: dict[str, Profile] = Field(default_factory=dict)
    coding_agents: dict[CodingAgentName, CodingAgent] = Field(default_factory=dict)
    games: tuple[str, ...] = ()
    games_dir: str | None = None
    environment: str | None = None
    mode: Mode = "offline"
    gate: Literal["certified", "checked"] = "certified"
    stop_on_miss: bool = True
    planner: bool = True
    world_model: bool = True
    system_prompt: PromptText = ""
    append_system_prompt: PromptText = ""
    extra_tools: tuple[str, ...] = ()
    removed_tools: tuple[str, ...] = ()
    seed: int = 0
    ray_address: str | None = None
    limits: Limits = Limits()
    fallback: Fallback | None = None
    escalation: Escalation = Escalation()
    sandbox: SandboxSettings = SandboxSettings()
    service: Service = Service()

    @model_validator(mode="after")
    def _modes_agree(self) -> Self:
        if self.mode == "competition" and self.fallback:
            raise ValueError("competition mode allows one attempt a game, so no fallback")
        if self.environment and self.mode != "offline":
            raise ValueError("an environment of your own is played in offline mode only")
        return self

    @property
    def remote(self) -> bool:
        return self.mode in ("online", "competition")

    @property
    def outage_seconds(self) -> float:
        """A local run that stops can be resumed at any time, but a scorecard would expire."""
        given = self.limits.max_outage_seconds
        return given if given is not None else 6 * 3600 if self.remote else 0

    @property
    def reserves(self) -> list[str]:
        """The models that play only if another does badly."""
        models = (self.fallback.model if self.fallback else None, self.escalation.model)
        return [model for model in models if model]

    def model_for(self, game_id: str) -> str:
        """The longest matching prefix in `game_models` wins."""
        prefixes = [
            prefix
            for prefix in self.game_models
            if game_id.casefold().startswith(prefix.casefold())
        ]
        return self.game_models[max(prefixes, key=len)] if prefixes else self.model
