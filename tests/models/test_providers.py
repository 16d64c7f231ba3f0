"""The real SDKs against the stand-in servers."""

import asyncio
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import SecretStr

from arc_agent.providers import check
from arc_agent.providers.pricing import cost
from events.types import parse_event
from events.values import Call, Usage
from tests.models.chat import DONE, Chat, refusal_of
from tests.models.stand_ins.dialect import PNG
from tests.models.stand_ins.script import Say, in_order, use
from tests.models.stand_ins.server import KEY, KEY_VARIABLE, RETRY_AFTER, UNFINISHED

WRONG_KEY = "sk-wrong-0123456789wxyz"


def test_reasoning_goes_back_verbatim_and_the_prefix_is_cached(serve, provider):
    calls = (Call(tool="look", arguments={"at": 'é "x"\n'}), Call(tool="look"))
    server = serve(provider, in_order(Say(calls, "Two looks.", "Hmm, so."), use("look"), DONE))
    chat = Chat(server)
    first = chat.ask()
    chat.answer(first)
    chat.answer(second := chat.ask())
    third = chat.ask()

    assert server.rejections == []
    assert (first.model, first.text, first.reasoning) == ("mine", "Two looks.", "Hmm, so.")
    assert [(c.tool, c.arguments) for c in first.calls] == [(c.tool, c.arguments) for c in calls]
    assert (third.text, third.calls) == ("Done.", ())
    assert [first.usage, second.usage, third.usage] == server.reported
    assert second.usage.cache_read == first.usage.cache_write > 0
    assert second.cost == cost(chat.profile, second.usage) > 0
    assert (server.seen[-1].system, server.seen[-1].tools) == ("Play well.", ["look"])


@pytest.mark.parametrize("vision", [True, False])
def test_images_go_only_to_models_with_vision(serve, provider, vision):
    two = Say(calls=(Call(tool="look"), Call(tool="look")))
    chat = Chat(server := serve(provider, in_order(two, DONE)), vision=vision)
    chat.tell("The frame.", PNG + b"1")
    chat.answer(chat.ask(), image=PNG + b"2")
    chat.tell("Doubt it.")
    chat.tell("Write your notes.")

    assert chat.ask().text == "Done."
    assert server.seen[-1].images == [PNG + b"1", PNG + b"2", PNG + b"2"] * vision
    said = "Begin. The frame. Seen. Seen. Doubt it. Write your notes."
    assert " ".join(server.seen[-1].heard).split() == said.split()


@pytest.mark.parametrize("text", ["", " \n"])
def test_an_empty_reply_is_not_sent_back(serve, provider, text):
    chat = Chat(server := serve(provider, in_order(use("look"), Say(text=text), use("look"), DONE)))
    chat.answer(chat.ask(), text="")
    assert chat.ask().calls == ()
    chat.tell("Go on.")
    chat.answer(chat.ask())

    assert chat.ask().text == "Done."
    assert server.seen[-1].replies == 2


@pytest.mark.parametrize("arguments", ['{"at": ', "[1]", "null", '{"at": NaN}'])
def test_malformed_arguments_stay_text_and_the_conversation_goes_on(serve, provider, arguments):
    chat = Chat(serve(provider, in_order(Say((Call(tool="look", arguments=arguments),)), DONE)))
    chat.answer(reply := chat.ask())

    assert reply.calls[0].arguments == arguments
    assert chat.ask().text == "Done."


def test_no_arguments_are_an_empty_object(serve, provider):
    chat = Chat(serve(provider, in_order(Say((Call(tool="look", arguments=""),)), DONE)))
    chat.answer(reply := chat.ask())

    assert reply.calls[0].arguments == {}
    assert chat.ask().text == "Done."


@pytest.mark.parametrize("arguments", ['{"at":' + "[" * 300 + "]" * 300 + "}", r'{"at":"\ud83d"}'])
def test_arguments_that_the_log_cannot_hold_stay_text(serve, provider, arguments):
    chat = Chat(serve(provider, in_order(Say((Call(tool="look", arguments=arguments),)))))
    assert chat.ask().calls[0].arguments == arguments


def test_split_surrogates_are_joined_and_lone_ones_replaced(serve, provider):
    say = Say(text="a\ud83d\ude00b", reasoning="x\ud83d")
    reply = Chat(serve(provider, in_order(say))).ask()
    assert (reply.text, reply.reasoning) == ("a😀b", "x\ufffd")


def test_missing_and_repeated_ids_are_replaced_in_calls_and_output(serve, provider):
    calls = tuple(Call(tool="look", id=given) for given in ("same", "same", ""))
    server = serve(provider, in_order(Say(calls, bare_ids=True)))
    first = (chat := Chat(server)).ask()
    chat.answer(first)
    chat.ask()
    # The ids pair up. The stand-in's only complaint is that they are not the ones it issued.
    assert server.rejections == ["history or reasoning was changed"]

    ids = [call.id for call in first.calls]
    assert ids[0] == "same" and all(ids) and len(set(ids)) == 3
    assert all(call_id in str(first.output) for call_id in ids)


def test_an_id_from_an_earlier_reply_is_not_used_again(serve, provider):
    chat = Chat(serve(provider, in_order(Say((Call(tool="look", id="call_0"),)))))
    chat.answer(first := chat.ask())
    assert first.calls[0].id == "call_0" != chat.ask().calls[0].id


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("rate_limit", "transient"),
        ("overload", "transient"),
        ("overload_midstream", "transient"),
        ("ended_early", "transient"),
        ("dropped", "transient"),
        ("garbled", "transient"),
        ("refusal", "refusal"),
        ("truncated", "truncated"),
        ("overflow", "overflow"),
        ("no_credit", "quota"),
    ],
)
def test_a_fault_is_classified_billed_and_not_retried(serve, provider, fault, cause):
    server = serve(provider, in_order(replace(use("look", at="x"), fault=fault), DONE))
    failed = (chat := Chat(server)).ask()

    assert (failed.kind, failed.cause, len(server.bodies)) == ("model_call_failed", cause, 1)
    assert failed.usage == sum(server.reported, Usage())
    assert (failed.unreported.output > 0) == (fault in UNFINISHED)
    assert failed.cost == cost(chat.profile, failed.usage + failed.unreported)
    if fault == "rate_limit":
        assert failed.retry_after == RETRY_AFTER
    assert chat.ask().text == "Done."
    assert server.bodies[0] == server.bodies[1]


def test_a_server_that_is_gone_is_a_transient_fault_and_fails_the_check(serve, provider):
    (server := serve(provider, in_order(DONE))).stop()
    assert Chat(server).ask().cause == "transient"
    assert f"no model API answers at {server.profile().url}" in refusal_of(server.profile())


def test_a_wrong_key_is_fatal_and_never_repeated(serve, provider):
    server = serve(provider, in_order(DONE))
    failed, refusal = Chat(server, WRONG_KEY).ask(), refusal_of(server.profile(), WRONG_KEY)

    assert failed.cause == "fatal"
    assert f"refuses the key in {KEY_VARIABLE}" in refusal
    for text in failed.detail, refusal:
        assert "Incorrect API key" in text and "sk-wrong" not in text and "wxyz" not in text


@pytest.mark.parametrize(("key", "finding"), [(None, "no key: set"), ("sk-a\nb", "a character")])
def test_an_unusable_key_is_refused_without_a_request(serve, provider, key, finding):
    server = serve(provider, in_order(DONE))
    failed = Chat(server, key).ask()

    assert finding in refusal_of(server.profile(), key)
    assert failed.cause == "fatal" and KEY_VARIABLE in failed.detail
    assert server.authorizations == set()


def test_an_unknown_model_is_refused(serve, provider):
    server = serve(provider, in_order(DONE))
    assert refusal_of(server.profile(id="typo")).startswith("typo: no such model at")
    assert Chat(server, id="typo").ask().cause == "fatal"


def test_the_check_spends_nothing_and_can_be_skipped(serve, provider):
    server = serve(provider, in_order(DONE))
    asyncio.run(check(server.profile(id="unlisted", preflight=False), SecretStr(KEY)))
    assert server.authorizations == set()
    asyncio.run(check(server.profile(), SecretStr(KEY)))
    assert (server.authorizations, server.bodies) == ({KEY}, [])


def test_the_check_reads_anthropics_facts_about_a_model(serve):
    server = serve("anthropic", in_order(DONE))
    assert "at most 128000" in refusal_of(server.profile(max_output_tokens=200_000))
    server.model_info["lifecycle"] = "retired"
    assert "retired" in refusal_of(server.profile())


def test_a_compatible_server_never_gets_openais_key(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-precious")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "sk-precious")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer sk-precious")
    server = serve("compatible", in_order(DONE))
    assert "wants a key" in refusal_of(server.profile(api_key_env=None), None)
    server.key = None

    assert Chat(server, None, api_key_env=None).ask().text == "Done."
    assert server.authorizations == {"none"}


def test_the_profile_sets_effort_and_extra_parameters(serve, provider):
    server = serve(provider, in_order(DONE))
    Chat(server, effort="xhigh", extra_body={"service_tier": "auto"}).ask()
    Chat(server, thinking=False).ask()
    full, plain = server.bodies

    efforts = (
        full.get("output_config") or full.get("reasoning") or {"effort": full["reasoning_effort"]}
    )
    assert (efforts["effort"], full["service_tier"], server.rejections) == ("xhigh", "auto", [])
    assert not plain.keys() & {"thinking", "output_config", "reasoning", "reasoning_effort"}


def test_calls_share_one_connection(serve, provider):
    chat = Chat(server := serve(provider, in_order(DONE)))

    async def thrice():
        return [(await chat.asking()).text for _ in range(3)]

    assert asyncio.run(thrice()) == ["Done."] * 3
    assert len(server.ports) == 1


def test_importing_the_providers_loads_no_sdk():
    code = (
        "import sys, arc_agent.providers;"
        "print(sorted({'anthropic', 'openai', 'genai_prices'} & sys.modules.keys()))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "[]\n"


class TestTheStandInIsStrict:
    @pytest.fixture
    def chat(self, serve, provider):
        chat = Chat(serve(provider, in_order(use("look"))))
        chat.answer(chat.ask())
        return chat

    def test_about_history(self, chat):
        chat.turns[0] = chat.turns[0].model_copy(update={"text": "Start."})
        assert "history or reasoning was changed" in chat.ask().detail

    def test_about_reasoning(self, chat):
        chat.turns[1] = parse_event(chat.turns[1].model_dump_json().replace("think.", "guess."))
        assert "history or reasoning was changed" in chat.ask().detail

    def test_about_unanswered_calls(self, chat):
        chat.turns.pop()
        chat.tell("Go on.")
        failed = chat.ask()
        assert failed.cause == "fatal" and "tool" in failed.detail

    def test_about_parameters(self, chat):
        chat.profile = chat.server.profile(extra_body={"warmth": 1})
        failed = chat.ask()
        assert failed.cause == "fatal" and "warmth" in failed.detail
