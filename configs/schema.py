"""What a run can be told. docs/configuration.md describes every field."""

from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    JsonValue,
    PositiveInt,
    field_validator,
    model_validator,
)

from configs.additions import ModuleNames, PromptText

Mode = Literal["offline", "normal", "online", "competition"]
Provider = Literal["anthropic", "openai", "compatible"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]

KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
OFFICIAL_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Price(Section):
    """Dollars per million tokens. Cached tokens cost as much as input unless priced."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class Profile(Section):
    """A model behind an API, and how to call it."""

    provider: Provider
    id: str = Field(min_length=1)
    effort: Effort | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    vision: bool = True
    thinking: bool = True
    max_output_tokens: PositiveInt = 32_000
    handover_tokens: PositiveInt = 100_000
    price: Price | None = None
    cache_ttl: Literal["5m", "1h"] = "5m"
    timeout_seconds: Positive = 600.0
    preflight: bool = True
    extra_body: dict[str, JsonValue] = {}

    # Profiles go into the log, so these two keep keys out of them.
    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, text: str | None) -> str | None:
        if text is not None and ((url := HttpUrl(text)).username or url.password or url.query):
            raise ValueError("must have no user, password or query; a key goes in api_key_env")
        return text and text.strip()

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is not None and not name.isidentifier():
            raise ValueError("must be the name of a variable, not the key itself")
        return name

    @model_validator(mode="after")
    def _effort_exists(self) -> Self:
        if self.provider == "anthropic" and self.effort in ("none", "minimal"):
            raise ValueError("Anthropic's efforts are low, medium, high, xhigh and max")
        return self

    @property
    def key_variable(self) -> str | None:
        return self.api_key_env or KEY_VARIABLES.get(self.provider)

    @property
    def url(self) -> str:
        return self.base_url or OFFICIAL_URLS.get(self.provider, "")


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


class Service(Section):
    base_url: str = "https://three.arcprize.org"
    tags: tuple[str, ...] = ()
    requests_per_minute: Positive = 570
    timeout_seconds: Positive = 30.0


class Config(Section):
    model: str = "builtin"
    game_models: dict[str, str] = {}
    profiles: dict[str, Profile] = {}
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
