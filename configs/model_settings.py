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
    workspace_id: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]+$")
    cloud: Cloud | None = None
    region: str | None = Field(default=None, pattern=r"^[a-z0-9-]+$")
    project: str | None = None
    vision: bool = True
    thinking: bool | Literal["budget"] = True
    reasoning_summary: bool = True
    max_output_tokens: PositiveInt = 32_000
    output_ceiling: PositiveInt | None = None
    handover_tokens: PositiveInt = 100_000
    compaction: Literal["notes", "provider"] = "notes"
    service_tier: str | None = None
    price: Price | None = None
    cache_ttl: Literal["auto", "5m", "1h", "30m", "12h"] = "auto"
    timeout_seconds: Positive = 600.0
    preflight: bool = True
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)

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
