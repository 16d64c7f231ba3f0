import pytest

from arc_agent.providers.pricing import cost, has_price
from configs.schema import Price, Profile
from events.values import Usage

USAGE = Usage(input=1000, cache_read=100_000, cache_write=10_000, output=2000)
OPUS = {"provider": "anthropic", "id": "claude-opus-4-8"}


def test_the_library_prices_each_kind_of_token():
    # $5 for input, $0.50 to read the cache, $6.25 or $10 to write it, and $25 for output.
    assert cost(Profile(**OPUS), USAGE) == pytest.approx(0.005 + 0.05 + 0.0625 + 0.05)
    assert cost(Profile(**OPUS, cache_ttl="1h"), USAGE) == pytest.approx(0.005 + 0.05 + 0.1 + 0.05)


def test_the_profiles_price_wins():
    price = Price(input=1, output=10, cache_read=0, cache_write=2)
    assert cost(Profile(**OPUS, price=price), USAGE) == pytest.approx(0.001 + 0 + 0.02 + 0.02)


def test_cached_tokens_cost_as_much_as_input_unless_priced():
    assert cost(Profile(**OPUS, price=Price(input=1, output=0)), USAGE) == pytest.approx(0.111)


def test_an_unknown_model_has_no_price_and_a_free_one_has():
    unknown = Profile(provider="openai", id="unheard-of")
    assert cost(unknown, USAGE) is None and not has_price(unknown)
    assert has_price(Profile(provider="openai", id="unheard-of", price=Price(input=0, output=0)))


def test_a_compatible_server_is_priced_by_its_host():
    def at(url):
        return Profile(provider="compatible", id="anthropic/claude-opus-4.8", base_url=url)

    assert has_price(at("https://openrouter.ai/api/v1"))
    assert not has_price(at("http://127.0.0.1:8080/v1"))


def test_the_tier_that_was_asked_for_sets_the_price_unless_another_was_granted():
    def gpt(**fields):
        return Profile(provider="openai", id="gpt-5.6-sol", **fields)

    standard = cost(gpt(), USAGE)
    assert cost(gpt(service_tier="flex"), USAGE) == pytest.approx(standard / 2)
    assert cost(gpt(extra_body={"service_tier": "priority"}), USAGE) == pytest.approx(standard * 2)
    assert cost(gpt(service_tier="flex"), USAGE, {"service_tier": "default"}) == standard


def test_a_dearer_tier_that_the_table_lacks_has_no_price():
    assert has_price(Profile(provider="openai", id="gpt-5.6-sol", service_tier="priority"))
    assert not has_price(Profile(provider="openai", id="gpt-4-turbo", service_tier="ultrafast"))


@pytest.mark.parametrize("price", [None, Price(input=2, output=10, cache_write=2.5)])
def test_a_long_cache_costs_twice_the_input_to_write(price):
    profile = Profile(provider="openai", id="gpt-6.2-sol", cache_ttl="12h", price=price)
    assert cost(profile, Usage(cache_write=100_000)) == pytest.approx(0.4)


@pytest.mark.parametrize(
    "fields",
    [
        {"cloud": "bedrock", "region": "us-east-1", "id": "anthropic.claude-opus-5-5"},
        {"cloud": "vertex", "region": "global", "project": "mine", "id": "claude-opus-5-5"},
        {"cloud": "azure", "base_url": "http://127.0.0.1/anthropic", "id": "claude-opus-5-5"},
    ],
)
def test_a_cloud_is_priced_by_its_own_table(fields):
    assert has_price(Profile(provider="anthropic", **fields))
