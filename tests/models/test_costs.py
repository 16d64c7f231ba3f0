"""What calls are charged, and what keeps that low."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from arc_agent.players.failed_calls import next_profile
from arc_agent.providers.pricing import cost
from events.folds.model_calls import ModelCalls
from events.types import ModelCallStarted, ModelReplied, Record
from tests.models.chat import DONE, Chat, checked, refusal_of
from tests.models.players import MISS
from tests.models.runs import logged, play_flip
from tests.models.stand_ins.chat_hosts import Gemini, OpenRouterClaude
from tests.models.stand_ins.script import in_order, use
from tests.models.stand_ins.server import OUTPUT_TOKENS

START = datetime(2026, 1, 1, tzinfo=UTC)


def open_router(serve, **billing):
    server = serve("compatible", in_order(use("look")))
    server.dialect, server.model_info["id"] = OpenRouterClaude(**billing), "anthropic/claude"
    return server


def test_claude_behind_a_router_is_cached(serve):
    chat = Chat(open_router(serve))
    chat.answer(first := chat.ask())
    assert chat.ask().usage.cache_read == first.usage.cache_write > 0


@pytest.mark.parametrize(("own_key", "dollars"), [(False, 0.25), (True, 5.25)])
def test_the_cost_that_a_router_states_is_the_cost(serve, own_key, dollars):
    upstream = {"upstream_inference_cost": 5}
    server = open_router(serve, cost=0.25, is_byok=own_key, cost_details=upstream)
    assert Chat(server).ask().cost == dollars


def test_a_routers_list_gives_the_price_and_what_the_model_can_do(serve):
    server = open_router(serve)
    server.model_info |= {
        "pricing": {"prompt": "0.000004", "completion": "0.00002"},
        "architecture": {"input_modalities": ["text"]},
        "top_provider": {"max_completion_tokens": 100_000},
    }
    fitted = checked(server.profile(price=None))
    assert (fitted.price.input, fitted.price.output) == pytest.approx((4, 20))
    assert (fitted.vision, fitted.output_ceiling) == (False, 100_000)

    server.model_info["supported_parameters"] = ["max_tokens"]
    assert "cannot call tools" in refusal_of(server.profile())


def test_gemini_passes_the_check_and_its_thinking_is_billed(serve):
    server = serve("compatible", in_order(DONE))
    server.dialect = Gemini()
    assert checked(server.profile()) == server.profile()
    assert Chat(server).ask().usage.output == OUTPUT_TOKENS + Gemini.THINKING


@pytest.mark.parametrize(("granted", "factor"), [(None, 0.5), ("default", 1), ("priority", 2)])
def test_a_call_is_priced_at_the_tier_that_served_it(serve, granted, factor):
    server = serve("openai", in_order(DONE))
    server.model_info["id"], server.dialect.granted_tier = "gpt-5.6-sol", granted
    reply = Chat(server, price=None, service_tier="flex").ask()

    assert server.bodies[0]["service_tier"] == "flex"
    assert reply.cost == pytest.approx(factor * cost(server.profile(price=None), reply.usage))


def test_a_cut_stream_is_charged_for_what_it_wrote(serve, provider):
    cut = replace(DONE, text="word " * 12_000, fault="dropped")
    failed = Chat(serve(provider, in_order(cut))).ask()
    counted = failed.usage + failed.unreported
    assert 15_000 <= counted.output <= 32_000 and counted.prompt > 0


def spent_on_slow_calls(serve, provider, minutes, cache_ttl):
    """Each of 12 calls adds 1,000 tokens. Only the clocks of the log and the cache move."""
    server, episode = serve(provider, in_order(use("look"))), ModelCalls("game")
    chat, dollars = Chat(server), 0

    def log(event):
        time = START + timedelta(seconds=server.clock)
        episode.apply(Record("game", episode.version + 1, time, None, event))

    async def converse():
        nonlocal dollars
        for _ in range(12):
            log(ModelCallStarted())
            chat.profile = next_profile(server.profile(cache_ttl=cache_ttl), episode)
            log(reply := await chat.asking())
            chat.turns.append(reply)
            chat.answer(reply, "seen " * 800)
            server.clock += minutes * 60
            dollars += reply.cost

    asyncio.run(converse())
    return dollars


@pytest.mark.parametrize(
    ("provider", "short", "long", "minutes"),
    [("anthropic", "5m", "1h", 7), ("openai", "30m", "12h", 40)],
)
def test_the_caches_lifetime_follows_the_gaps_between_calls(serve, provider, short, long, minutes):
    slow = {
        ttl: spent_on_slow_calls(serve, provider, minutes, ttl) for ttl in (short, long, "auto")
    }
    quick = {ttl: spent_on_slow_calls(serve, provider, 1, ttl) for ttl in (short, "auto")}

    assert slow["auto"] < min(slow[short] / 2.5, slow[long] * 1.05)
    assert quick["auto"] == quick[short]


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_the_providers_compaction_replaces_the_history_and_is_billed(serve, provider):
    act = use("commit_actions", actions=[MISS])
    server = serve(provider, in_order(replace(act, reasoning="Hmm. " * 42_000), act))
    fields = {"compaction": "provider", "handover_tokens": 50_000}
    episode = play_flip(server, fields, limits={"max_actions": 4}).find("flip")

    assert ([seen.replies for seen in server.seen], server.rejections) == ([0, 1, 1, 2], [])
    assert [reply.usage for reply in logged(ModelReplied)] == server.reported
    assert episode.conversation.tokens < 10_000
