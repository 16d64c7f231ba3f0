"""From what `--model` says to the profile of a model API."""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from arc_common.errors import BadInput, explain
from configs.loading import read_toml, variable
from configs.schema import Config, Profile

URL_VARIABLES = {
    "anthropic": "ANTHROPIC_BASE_URL",
    "openai": "OPENAI_BASE_URL",
    "compatible": "OPENAI_BASE_URL",
}
# Of an unknown server little can be assumed: many reject images, or so long a reply.
CAUTIOUS = {"vision": False, "max_output_tokens": 8192}


@cache
def shipped_profiles() -> dict[str, Profile]:
    tables = read_toml(Path(__file__).with_name("profiles.toml"))
    return {name: Profile.model_validate(table) for name, table in tables.items()}


def profile_names(config: Config) -> list[str]:
    return sorted(shipped_profiles() | config.profiles)


def profile_for(config: Config, model: str) -> Profile | None:
    """Return None if the name is not that of a language model."""
    kind, _, rest = model.partition(":")
    profiles = shipped_profiles() | config.profiles
    if model in profiles:
        return _located(model, profiles[model].model_dump())
    if kind in URL_VARIABLES and rest:
        caution = CAUTIOUS if kind == "compatible" else {}
        return _located(model, {"provider": kind, "id": rest, **caution})
    return None


def _located(model: str, fields: dict[str, Any]) -> Profile:
    """Variables are read here, as actors on other machines lack the driver's."""
    if fields.get("cloud"):
        return Profile.model_validate(fields)
    variables = {"base_url": URL_VARIABLES[fields["provider"]]}
    if fields["provider"] == "anthropic":
        variables["workspace_id"] = "ANTHROPIC_WORKSPACE_ID"
    for field, name in variables.items():
        fields = fields | {field: fields.get(field) or variable(name)}
        try:
            profile = Profile.model_validate(fields)
        except ValidationError as error:
            raise BadInput(f"{name}: {explain(error)}") from None
    if not profile.url:
        raise BadInput(f"{model}: no server: set {variables['base_url']}, or base_url in a profile")
    return profile
