"""The settings for a language model behind an API."""

from typing import Annotated, Literal, Self

from pydantic import Field, HttpUrl, JsonValue, PositiveInt, field_validator, model_validator

from configs.section import Positive, Section

Provider = Literal["anthropic", "openai", "compatible"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Cloud = Literal["bedrock", "vertex", "azure"]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]

KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
OFFICIAL_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_CLOUD_KEY_VARIABLES = {
    ("bedrock", "anthropic"): "AWS_BEARER_TOKEN_BEDROCK",
    ("bedrock", "openai"): "AWS_BEARER_TOKEN_BEDROCK",
    ("vertex", "anthropic"): "VERTEX_ACCESS_TOKEN",
    ("azure", "anthropic"): "ANTHROPIC_FOUNDRY_API_KEY",
    ("azure", "openai"): "AZURE_OPENAI_API_KEY",
}
_CLOUD_NEEDS = {"bedrock": ("region",), "vertex": ("region", "project"), "azure": ("base_url",)}
_VERTEX_HOSTS = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
_SMALLEST_CLAUDE_COMPACTION = 50_000


class Price(Section):
    """Dollars per million tokens. Cached tokens cost as much as input unless priced."""

    input: Dollars
    """Dollars for a million input tokens."""
    output: Dollars
    """Dollars for a million output tokens."""
    cache_read: Dollars | None = None
    """The same for tokens read from the cache. By default it is `input`."""
    cache_write: Dollars | None = None
    """The same for tokens written to the cache. By default it is `input`."""


class Profile(Section):
    """A model behind an API, and how to call it."""

    provider: Provider
    """The API that the server speaks."""
    id: str = Field(min_length=1)
    """The model's id at that provider."""
    effort: Effort | None = None
    """How hard the model thinks. Anthropic has neither `none` nor `minimal`."""
    base_url: str | None = None
    """The server. It ends in `/v1`, except for Anthropic's API, and has no user,
    password or query."""
    api_key_env: str | None = None
    """The name of the variable that holds the key, in place of the provider's usual one."""
    workspace_id: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]+$")
    """For an Anthropic key that can act in several workspaces. By default it is
    `ANTHROPIC_WORKSPACE_ID`."""
    cloud: Cloud | None = None
    """The cloud through which the model is called."""
    region: str | None = Field(default=None, pattern=r"^[a-z0-9-]+$")
    """The region, for Bedrock and Vertex."""
    project: str | None = None
    """The project, for Vertex."""
    vision: bool = True
    """Whether frames also go as images."""
    thinking: bool | Literal["budget"] = True
    """Asks Anthropic for adaptive thinking, and OpenAI for reasoning. `budget` is Claude's older
    kind of thinking, with half of `max_output_tokens`."""
    reasoning_summary: bool = True
    """Whether OpenAI is asked for a summary of the reasoning."""
    max_output_tokens: PositiveInt = 32_000
    """The size of one reply, reasoning included."""
    output_ceiling: PositiveInt | None = None
    """What that size is raised to once a reply has been cut off. By default it is what the model
    allows."""
    handover_tokens: PositiveInt = 100_000
    """The size at which a fresh conversation starts, unless three quarters of the context come
    first."""
    context_tokens: PositiveInt | None = None
    """The size of the context. By default it is read from the server's list of models."""
    compaction: Literal["notes", "provider"] = "notes"
    """With `provider`, Anthropic or OpenAI summarises the conversation at that size instead."""
    service_tier: str | None = None
    """For example `flex` or `priority` at OpenAI."""
    price: Price | None = None
    """Its prices, in place of those that `genai-prices` lists."""
    cache_ttl: Literal["auto", "5m", "1h", "30m", "12h"] = "auto"
    """How long the prompt cache lasts: `5m` or `1h` for Claude, and `30m` or `12h` for OpenAI.
    `auto` chooses from the gaps between calls."""
    timeout_seconds: Positive = 600.0
    """How long the server may be silent."""
    preflight: bool = True
    """Whether the key and the model are checked at the start. Turn it off for a gateway that cannot
    look models up."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    """More fields for each request, such as `{ temperature = 0.6 }`. It is logged, so it must hold
    no secret."""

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
    def _provider_has_it(self) -> Self:
        if self.provider == "anthropic" and self.effort in ("none", "minimal"):
            raise ValueError("Anthropic's efforts are low, medium, high, xhigh and max")
        if self.provider != "openai" and self.cache_ttl in ("30m", "12h"):
            raise ValueError(f"only OpenAI has a cache_ttl of {self.cache_ttl}")
        if self.compaction == "provider" and self.provider == "compatible":
            raise ValueError("only Anthropic and OpenAI have a compaction of their own")
        too_soon = self.handover_tokens < _SMALLEST_CLAUDE_COMPACTION
        if self.compaction == "provider" and self.provider == "anthropic" and too_soon:
            raise ValueError("Anthropic's compaction needs handover_tokens of at least 50,000")
        return self

    @model_validator(mode="after")
    def _cloud_is_complete(self) -> Self:
        if self.cloud:
            if (self.cloud, self.provider) not in _CLOUD_KEY_VARIABLES:
                raise ValueError(f"cloud {self.cloud} does not serve provider {self.provider}")
            if missing := [name for name in _CLOUD_NEEDS[self.cloud] if not getattr(self, name)]:
                raise ValueError(f"cloud {self.cloud} needs {' and '.join(missing)}")
        return self

    @property
    def key_variable(self) -> str | None:
        if self.cloud:
            return self.api_key_env or _CLOUD_KEY_VARIABLES[self.cloud, self.provider]
        return self.api_key_env or KEY_VARIABLES.get(self.provider)

    @property
    def url(self) -> str:
        if self.base_url:
            return self.base_url
        if self.cloud == "bedrock":
            path = "anthropic" if self.provider == "anthropic" else "openai/v1"
            return f"https://bedrock-mantle.{self.region}.api.aws/{path}"
        if self.cloud == "vertex":
            host = _VERTEX_HOSTS.get(self.region or "", f"{self.region}-aiplatform")
            return f"https://{host}.googleapis.com/v1"
        return OFFICIAL_URLS.get(self.provider, "")
