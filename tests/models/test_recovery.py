"""What an episode does after each kind of failed call."""

from dataclasses import replace

import pytest

from arc_agent.prompts.briefing import AFTER_FAILURE
from events.types import ModelCallFailed
from tests.models.players import MISS, NOTES, dawdler, spoiled
from tests.models.runs import logged, play_flip
from tests.models.stand_ins.chat_hosts import Ollama, Uncounted
from tests.models.stand_ins.script import Say, in_order, use

ONE_ACTION, TWO_ACTIONS = {"max_actions": 1}, {"max_actions": 2}
CUT_OFF = Say(fault="truncated")


def effort_of(body):
    return (body.get("output_config") or body.get("reasoning") or {}).get("effort")


def limits_asked(server):
    return [body.get("max_tokens") or body["max_output_tokens"] for body in server.bodies]


def test_each_refusal_in_a_row_gets_a_fresh_conversation_with_less_in_it(serve, provider):
    act, refuse = use("commit_actions", actions=[MISS]), Say(fault="refusal")
    server = serve(provider, in_order(use("write_notes", text=NOTES), *[refuse] * 3, act))
    episode = play_flip(server, limits=ONE_ACTION).find("flip")

    retries = [(s.replies, len(s.images), NOTES in s.heard[0]) for s in server.seen[2:]]
    assert retries == [(0, 1, True), (0, 0, True), (0, 0, False)]
    assert (episode.steps, episode.notes, server.rejections) == (1, NOTES, [])


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_cut_reply_gets_more_room_then_is_asked_for_less_then_ends_the_game(serve, provider):
    server = serve(provider, in_order(CUT_OFF))
    ending = play_flip(server, {"effort": "high"}).find("flip").ending

    assert limits_asked(server) == [32_000, 128_000, 128_000]
    assert [effort_of(body) for body in server.bodies] == ["high", "high", "medium"]
    assert [AFTER_FAILURE["truncated"] in seen.heard for seen in server.seen] == [0, 0, 1]
    assert ending.cause == "player_failed" and "cut off at max_output_tokens" in ending.detail


def test_the_raised_limit_stays_and_the_effort_comes_back(serve):
    server = serve("anthropic", spoiled(dawdler(MISS), "truncated", "truncated"))
    server.model_info["max_tokens"] = 64_000
    play_flip(server, {"effort": "max"}, limits=TWO_ACTIONS)

    assert limits_asked(server) == [32_000, 64_000, 64_000, 64_000]
    assert [effort_of(body) for body in server.bodies] == ["max", "max", "high", "max"]


def test_an_unknown_servers_limit_is_not_raised(serve):
    server = serve("compatible", spoiled(dawdler(MISS), "truncated"))
    play_flip(server, limits=ONE_ACTION)
    assert limits_asked(server) == [32_000] * 2
    assert AFTER_FAILURE["truncated"] in server.seen[1].heard


def test_a_raised_limit_that_the_model_rejects_is_taken_back(serve):
    server = serve("anthropic", spoiled(dawdler(MISS), "truncated"))
    server.lacks = ("long_replies",)
    episode = play_flip(server, {"preflight": False}, limits=ONE_ACTION).find("flip")
    assert (limits_asked(server), episode.steps) == ([32_000, 128_000, 32_000], 1)


@pytest.mark.parametrize(
    ("provider", "lacks", "dropped"),
    [
        ("openai", ["summary"], ["reasoning_summary"]),
        ("openai", ["xhigh", "images"], ["highest_efforts", "vision"]),
        (
            "openai",
            ["reasoning", "long_cache", "compaction"],
            ["thinking", "long_cache", "compaction"],
        ),
        ("anthropic", ["adaptive_thinking"], ["adaptive_thinking"]),
        ("anthropic", ["thinking", "effort"], ["thinking", "highest_efforts", "effort"]),
        ("compatible", ["images"], ["vision"]),
    ],
)
def test_a_game_goes_on_without_what_the_model_rejects(serve, provider, lacks, dropped):
    server = serve(provider, dawdler(MISS))
    server.lacks = lacks
    extras = {"cache_ttl": "12h", "compaction": "provider"} if provider == "openai" else {}
    episode = play_flip(server, {"effort": "xhigh", **extras}, limits=TWO_ACTIONS).find("flip")

    failures = [(failure.cause, failure.feature) for failure in logged(ModelCallFailed)]
    assert failures == [("unsupported", feature) for feature in dropped]
    assert (episode.steps, len(server.rejections)) == (2, len(dropped))


def test_a_rejection_that_no_setting_cures_is_fatal(serve):
    server = serve("openai", dawdler(MISS))
    server.lacks = ("summary",)
    fields = {"extra_body": {"reasoning": {"summary": "auto"}}}
    ending = play_flip(server, fields).find("flip").ending
    assert len(server.bodies) == 2 and "must be verified" in ending.detail


def test_the_check_fits_the_profile_to_the_model_so_that_no_call_fails(serve):
    yes, no = {"supported": True}, {"supported": False}
    server = serve("anthropic", dawdler(MISS))
    server.lacks = ("adaptive_thinking", "effort")
    thinking = yes | {"types": {"adaptive": no, "enabled": yes}}
    server.model_info["capabilities"] = {"thinking": thinking, "effort": no, "image_input": no}
    episode = play_flip(server, {"effort": "high"}, limits=ONE_ACTION).find("flip")

    assert (episode.steps, server.rejections, server.seen[0].images) == (1, [], [])
    assert server.bodies[0]["thinking"] == {"type": "enabled", "budget_tokens": 16_000}


@pytest.mark.parametrize("fault", ["overload", "no_credit"])
def test_an_outage_is_waited_out_beyond_the_retries_and_told_once(serve, fault, capsys):
    server = serve("openai", spoiled(dawdler(MISS), *[fault] * 4))
    limits = {"max_retries": 1, "max_outage_seconds": 3600, **ONE_ACTION}
    assert play_flip(server, limits=limits).find("flip").steps == 1
    assert capsys.readouterr().err.count("flip-v1@1: a call to first failed") == 1


@pytest.mark.parametrize("fault", ["overload", "no_credit"])
def test_an_outage_that_lasts_too_long_ends_as_one_that_will_pass(serve, fault):
    server = serve("openai", in_order(Say(fault=fault)))
    run = play_flip(server, limits={"max_retries": 0, "max_outage_seconds": 0.05})
    assert run.find("flip").ending.cause == "provider_unavailable" and len(server.bodies) > 1


def test_long_replies_that_keep_breaking_off_are_not_paid_for_all_day(serve):
    server = serve("anthropic", in_order(Say(reasoning="Hmm. " * 2000, fault="dropped")))
    run = play_flip(server, limits={"max_retries": 1, "max_outage_seconds": 3600})
    assert (run.find("flip").ending.cause, len(server.bodies)) == ("provider_unavailable", 2)


def test_a_context_that_cuts_even_the_briefing_ends_the_game_with_the_setting_to_change(serve):
    server = serve("compatible", dawdler(MISS))
    server.dialect = Ollama(context=2048)
    episode = play_flip(server, {"vision": False}, limits=ONE_ACTION).find("flip")
    assert episode.steps == 0 and "OLLAMA_CONTEXT_LENGTH" in episode.ending.detail


@pytest.mark.parametrize("fingerprint", ["fp_ollama", None])
def test_a_prompt_that_outgrows_the_context_starts_a_fresh_conversation(serve, fingerprint):
    act = use("commit_actions", actions=[MISS])
    server = serve("compatible", in_order(replace(act, text="Well then. " * 9000), act))
    server.dialect = Ollama(16_000, fingerprint)
    episode = play_flip(server, {"vision": False}, limits={"max_actions": 3}).find("flip")

    assert [seen.replies for seen in server.seen] == [0, 1, 0, 1]
    assert episode.steps == 3 and "cut the prompt" in logged(ModelCallFailed)[0].detail


def test_a_server_that_counts_nothing_is_estimated_and_still_hands_over(serve):
    server = serve("compatible", dawdler(MISS))
    server.dialect = Uncounted()
    episode = play_flip(server, {"handover_tokens": 1000}, limits=TWO_ACTIONS).find("flip")
    assert (episode.notes, episode.usage.total) == (NOTES, 0) and episode.cost > 0
