from pathlib import Path
from typing import get_args

import pytest
from anthropic.types import Model
from openai.types import ChatModel

from arc_agent.providers.pricing import has_price
from arc_common.errors import BadInput
from arc_schema.runs.preflight import player_named
from configs.loading import amend, load_config, preset_names
from configs.profiles import profile_for, shipped_profiles
from configs.schema import Config


@pytest.mark.parametrize("model", ["builtin", "external", "playback:a/b", "plugin:my.agent:Agent"])
def test_other_deliberators_have_no_profile(model):
    assert profile_for(Config(), model) is None


@pytest.mark.parametrize("model", ["", "claude-opus-4-8", "anthropic:", "gemini:pro", "playback:"])
def test_an_unknown_name_is_refused_with_the_choices(model):
    with pytest.raises(BadInput, match=r"unknown model.*anthropic:ID.*opus-4\.8"):
        player_named(model, Config())


def test_a_provider_and_an_id_are_enough():
    claude, gpt = (profile_for(Config(), m) for m in ("anthropic:claude-x", "openai:ft:gpt:mine"))
    assert (claude.url, claude.key_variable) == ("https://api.anthropic.com", "ANTHROPIC_API_KEY")
    assert (gpt.id, gpt.key_variable) == ("ft:gpt:mine", "OPENAI_API_KEY")


def test_base_urls_come_from_variables_unless_the_profile_has_one(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1")
    Path(".env").write_text("OPENAI_BASE_URL=http://127.0.0.1:2/v1\n")

    assert profile_for(Config(), "opus-4.8").base_url == "http://127.0.0.1:1"
    assert profile_for(Config(), "openai:gpt").base_url == "http://127.0.0.1:2/v1"
    assert profile_for(Config(), "local").base_url == "http://127.0.0.1:8080/v1"


def test_a_compatible_server_needs_a_url_and_gets_no_key(monkeypatch):
    with pytest.raises(BadInput, match="set OPENAI_BASE_URL"):
        profile_for(Config(), "compatible:qwen")
    monkeypatch.setenv("OPENAI_BASE_URL", "localhost:8000")
    with pytest.raises(BadInput, match=r"OPENAI_BASE_URL.*http"):
        profile_for(Config(), "compatible:qwen")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:8000/v1")
    profile = profile_for(Config(), "compatible:qwen")
    assert (profile.key_variable, profile.vision) == (None, False)


def test_a_configs_profile_replaces_a_shipped_one():
    config = amend(Config(), {"profiles": {"local": {"provider": "openai", "id": "mine"}}})
    assert (profile_for(config, "local").id, profile_for(config, "local").price) == ("mine", None)


@pytest.mark.parametrize(
    "fields",
    [
        {"api_key_env": "sk-secret"},
        {"base_url": "http://me:sk-secret@localhost/v1"},
        {"base_url": "http://localhost/v1?key=sk-secret"},
        {"api_key": "sk-secret"},
    ],
)
def test_a_key_cannot_be_written_into_a_profile(fields):
    with pytest.raises(BadInput) as raised:
        amend(Config(), {"profiles": {"mine": {"provider": "openai", "id": "x", **fields}}})
    assert next(iter(fields)) in str(raised.value) and "sk-secret" not in str(raised.value)


def test_shipped_profiles_name_models_that_the_sdks_know():
    known = {"anthropic": get_args(get_args(Model)[0]), "openai": get_args(ChatModel)}
    hosted = [profile for profile in shipped_profiles().values() if profile.provider in known]
    assert hosted and all(profile.id in known[profile.provider] for profile in hosted)


@pytest.mark.parametrize("preset", preset_names())
def test_every_preset_resolves_and_can_have_a_cost_limit(preset):
    config = load_config(preset)
    models = [config.model, config.escalation.model, config.fallback and config.fallback.model]
    profiles = [profile_for(config, model) for model in models if model]
    assert config != Config()
    assert all(has_price(profile) for profile in profiles if profile)


@pytest.mark.parametrize(
    ("preset", "pair"),
    [
        ("schema-claude", [("claude-opus-4-8", "xhigh"), ("claude-fable-5", "xhigh")]),
        ("schema-gpt", [("gpt-5.6-sol", "xhigh"), ("gpt-5.6-sol", "max")]),
    ],
)
def test_schemas_pairings(preset, pair):
    config = load_config(preset)
    profiles = [profile_for(config, model) for model in (config.model, config.fallback.model)]
    assert ([(p.id, p.effort) for p in profiles], config.fallback.below) == (pair, 80)


def test_each_ablation_changes_one_thing():
    assert load_config("no-certification") == Config(gate="checked")
    assert load_config("no-planner") == Config(planner=False)
    assert load_config("no-stop-on-miss") == Config(stop_on_miss=False)
