"""The settings for a language model behind an API."""

from typing import Annotated, Literal, Self

from pydantic import Field, HttpUrl, JsonValue, PositiveInt, field_validator, model_validator

from configs.section import Positive, Section

Provider = Literal["anthropic", "openai", "compatible"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]

KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
OFFICIAL_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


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
